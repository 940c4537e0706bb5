"""A decode head's plain cross-entropy, without ever holding full-size logits.

Shapes: N images, L logits, h x w the head's resolution, H x W the labels'.
"""

import torch
from mmseg.models import decode_heads
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import CrossEntropyLoss
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.context.stages import class_logits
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


def tiled_loss(head: BaseDecodeHead, logits: Tensor, labels: Tensor) -> dict[str, Tensor]:
    """Give the host's loss and accuracy of logits (N, L, h, w) against labels (N, H, W)."""
    loss = head.loss_decode
    weights = None if loss.class_weight is None else logits.new_tensor(loss.class_weight)
    total, correct = fused_cross_entropy(
        class_logits(logits), labels, weights, head.ignore_index, head.align_corners
    )
    valid = labels != head.ignore_index
    pixels = torch.count_nonzero(valid).clamp(min=1)
    if weights is not None:  # the host raises here if any pixel is ignored
        divisor = weights[labels[valid]].sum().clamp(min=torch.finfo(torch.float32).eps)
    else:
        divisor = pixels if loss.avg_non_ignore else pixels.new_tensor(labels.numel())
    return {loss.loss_name: loss.loss_weight * total / divisor, 'acc_seg': 100 * correct / pixels}


class TiledLossMixin(BaseDecodeHead):
    """Give a head without context stages the same loss, faster.

    List it after the head, so that a head with more losses reaches it through ``super()``.
    """

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        if not has_plain_cross_entropy(self):
            return super().loss_by_feat(seg_logits, batch_data_samples)
        return tiled_loss(self, seg_logits.float(), self._stack_batch_gt(batch_data_samples)[:, 0])


@MODELS.register_module()
class TiledGCHead(decode_heads.GCHead, TiledLossMixin):
    """GCNet with the tiled loss."""


@MODELS.register_module()
class TiledEncHead(decode_heads.EncHead, TiledLossMixin):
    """EncNet with the tiled loss."""


@MODELS.register_module()
class TiledPSPHead(decode_heads.PSPHead, TiledLossMixin):
    """PSPNet with the tiled loss."""
