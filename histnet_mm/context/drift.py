"""Log how far the bins have moved."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from histnet_mm.models.wrappers import unwrap
from histnet_mm.ops import LearnableHistogram


@HOOKS.register_module()
class BinDriftHook(Hook):
    """Send each histogram's mean distance from its initial bins to the visualiser's backends."""

    def __init__(self, interval: int = 50) -> None:
        self.interval = interval

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if not self.every_n_train_iters(runner, self.interval):
            return
        for name, module in unwrap(runner.model).named_modules():
            if isinstance(module, LearnableHistogram):
                initial = LearnableHistogram(*module.centers.shape).state_dict()
                for kind, bins in module.state_dict().items():
                    drift = (bins.cpu() - initial[kind]).abs().mean().item()
                    runner.visualizer.add_scalar(f'drift/{name}.{kind}', drift, runner.iter + 1)
