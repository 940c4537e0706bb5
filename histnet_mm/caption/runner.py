"""The runner of the captioning configs."""

from typing import Any

from mmengine.registry import RUNNERS

from histnet_mm.caption.captioner import Captioner
from histnet_mm.caption.chain import convnet_chain
from histnet_mm.caption.hooks import FeatureCacheHook, LabelCheckHook
from histnet_mm.engine.plan import Job
from histnet_mm.engine.runner import HistRunner
from histnet_mm.models.wrappers import unwrap


@RUNNERS.register_module()
class CaptionRunner(HistRunner):
    """Train a captioner's Convnets before its LSTM.

    They are runs of their own, in subfolders of ``convnet_dir``, by default the work directory.
    Captioners that are given the same ``convnet_dir`` share those whose settings and data agree.
    """

    def register_hooks(self, *hooks: Any) -> None:
        super().register_hooks(*hooks)
        is_captioner = isinstance(unwrap(self.model), Captioner)
        self.register_hook(FeatureCacheHook() if is_captioner else LabelCheckHook())

    def before_phases(self, first: Job) -> None:
        if first.load_from:  # a captioner's checkpoint holds its Convnets
            return
        for link in convnet_chain(self.cfg).values():
            if link.is_trained_here:
                link.cfg.resume = bool(self._resume)
                runner = RUNNERS.build(link.cfg)
                for hook in self.hooks:
                    if getattr(hook, 'follows_convnets', False):
                        runner.register_hook(hook)
                runner.train_run(is_shared=bool(self.cfg.get('convnet_dir')))
