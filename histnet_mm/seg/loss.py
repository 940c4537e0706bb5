"""The fused loss: a decode head's plain cross-entropy, without ever holding full-size logits.

Shapes: N images, L logits, h x w the head's resolution, H x W the labels'.
"""

from typing import Any

import torch
from mmseg.models import decode_heads
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import CrossEntropyLoss, cross_entropy
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from histnet_mm.context.stages import class_logits
from histnet_mm.errors import InputError
from histnet_mm.models.stock import HasStockForm
from histnet_mm.ops import fused_cross_entropy


def has_plain_cross_entropy(head: BaseDecodeHead) -> bool:
    loss = head.loss_decode
    return (
        type(loss) is CrossEntropyLoss
        and head.sampler is None
        and loss.reduction == 'mean'
        and not loss.use_mask
        and (not loss.use_sigmoid or (head.out_channels == 1 and loss.class_weight is None))
    )


def fused_loss(head: BaseDecodeHead, logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Give the host's loss and accuracy of logits (N, L, h, w) against labels (N, H, W)."""
    loss = head.loss_decode
    weights = None
    if loss.class_weight is not None:
        weights = torch.tensor(loss.class_weight, dtype=logits.dtype)
        weights = weights.to(logits.device, non_blocking=True)
    total, correct = fused_cross_entropy(
        class_logits(logits), labels, weights, head.ignore_index, head.align_corners
    )
    pixels = torch.count_nonzero(labels != head.ignore_index).clamp(min=1)
    divisor: Tensor | int = pixels if loss.avg_non_ignore else labels.numel()
    if weights is not None:
        divisor = _total_weight(labels, weights, head.ignore_index)
    return {loss.loss_name: loss.loss_weight * total / divisor, 'acc_seg': 100 * correct / pixels}


def _total_weight(labels: Tensor, class_weight: Tensor, ignore_index: int) -> Tensor:
    weights = class_weight.float()[labels.clamp(0, len(class_weight) - 1)]
    return (weights * (labels != ignore_index)).sum().clamp(min=torch.finfo(torch.float32).eps)


def _weighted_cross_entropy(
    logits: Tensor, labels: Tensor, pixel_weights: Tensor | None, **options: Any
) -> Tensor:
    """The host's ``cross_entropy``, which would look up the weight of the void label too."""
    if options['avg_factor'] is None and options['reduction'] == 'mean':
        options['avg_factor'] = _total_weight(
            labels, options['class_weight'], options['ignore_index']
        )
    return cross_entropy(logits, labels, pixel_weights, **options)


def mend_losses(model: nn.Module) -> None:
    """Let each decode head's class weights meet void pixels, and refuse losses that cannot work."""
    heads = (module for module in model.modules() if isinstance(module, BaseDecodeHead))
    for head in heads:
        for loss in head.loss_decode.modules():
            weights = getattr(loss, 'class_weight', None)
            is_sigmoid = getattr(loss, 'use_sigmoid', False)
            if weights is not None and not is_sigmoid and len(weights) != head.num_classes:
                raise InputError(
                    f'class_weight has {len(weights)} values, but there are {head.num_classes} '
                    'classes. Give one for each.'
                )
            if weights is not None and getattr(loss, 'cls_criterion', None) is cross_entropy:
                loss.cls_criterion = _weighted_cross_entropy


class FusedLossMixin(HasStockForm, BaseDecodeHead):
    """Give a head without context stages the same loss, faster.

    List it after the head, so that a head with more losses reaches it through ``super()``.
    """

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        if not has_plain_cross_entropy(self):
            return super().loss_by_feat(seg_logits, batch_data_samples)
        return fused_loss(self, seg_logits.float(), self._stack_batch_gt(batch_data_samples)[:, 0])


@MODELS.register_module(['FusedGCHead', 'TiledGCHead'])
class FusedGCHead(decode_heads.GCHead, FusedLossMixin):
    """GCNet with the fused loss."""


@MODELS.register_module(['FusedEncHead', 'TiledEncHead'])
class FusedEncHead(decode_heads.EncHead, FusedLossMixin):
    """EncNet with the fused loss."""


@MODELS.register_module(['FusedPSPHead', 'TiledPSPHead'])
class FusedPSPHead(decode_heads.PSPHead, FusedLossMixin):
    """PSPNet with the fused loss."""
