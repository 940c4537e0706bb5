"""Work round mmseg's traps, under our runner and under mmseg's own ``test.py``."""

from typing import Any

import torch
from mmengine.config import Config
from mmengine.runner import Runner, TestLoop
from mmengine.structures import PixelData
from mmseg.models import SegTTAModel
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import LOOPS
from mmseg.structures import SegDataSample
from torch import nn

from histnet_mm.configuration.overrides import check_against_file
from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.engine.checkpoint_hook import SafeCheckpointHook
from histnet_mm.engine.phase_runner import PhaseRunner
from histnet_mm.errors import InputError
from histnet_mm.models.stock import HasStockForm
from histnet_mm.models.wrappers import unwrap
from histnet_mm.seg.loss import has_plain_cross_entropy


def leave_padding_to_the_preprocessor(cfg: Config) -> None:
    """Drop ``Pad`` from training pipelines: it hides the padding, which would then vote."""
    if (cfg.model.get('data_preprocessor') or {}).get('size'):
        for node in nested_dicts(cfg.get('train_dataloader')):
            if 'pipeline' in node:
                node['pipeline'] = [step for step in node['pipeline'] if step['type'] != 'Pad']


def try_losses(model: nn.Module) -> None:
    """Run each head's losses on a few pixels. Several of mmseg's fail in an ordinary head."""
    device = next(model.parameters()).device
    for name, head in model.named_modules():
        is_ordinary = getattr(type(head), 'loss_by_feat', None) is BaseDecodeHead.loss_by_feat
        if not (is_ordinary and hasattr(head, 'loss_decode')):
            continue
        if isinstance(head, HasStockForm) and has_plain_cross_entropy(head):
            continue
        if type(head).loss is not BaseDecodeHead.loss and not isinstance(head, HasStockForm):
            continue  # it has its own way to its losses
        labels = torch.tensor([[[0, 1, 1], [head.ignore_index, 0, 1]]], device=device)
        samples = [SegDataSample(gt_sem_seg=PixelData(data=labels))] * 2
        try:
            head.loss_by_feat(torch.zeros(2, head.out_channels, 2, 3, device=device), samples)
        except Exception as error:  # the host's losses raise nearly anything
            cause = str(error).partition('\n')[0]
            raise InputError(
                f'mmseg cannot compute model.{name}.loss_decode for this head on {device.type} '
                f'({type(error).__name__}: {cause}). Choose another loss or sampler.'
            ) from error


@LOOPS.register_module('TestLoop')
class CheckedTestLoop(TestLoop):
    """Bring our runner's checks to mmseg's ``test.py``, which ignores ``runner_type``.

    A model with none of our parts is tested as it always was.
    """

    def __init__(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        super().__init__(runner, *args, **kwargs)
        is_ours = any(isinstance(module, HasStockForm) for module in runner.model.modules())
        if isinstance(runner, PhaseRunner) or not is_ours:
            return
        check_against_file(runner.cfg)
        if not any(isinstance(hook, SafeCheckpointHook) for hook in runner.hooks):
            runner.register_hook(SafeCheckpointHook())
        averages_as_the_host = any(type(m) is SegTTAModel for m in runner.model.modules())
        if averages_as_the_host and unwrap(runner.model).out_channels == 1:
            raise InputError(
                'SegTTAModel would call every pixel of a one-channel head foreground. Set '
                "tta_model = dict(type='HistSegTTAModel')."
            )
