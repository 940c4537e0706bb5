"""HistNet decode heads: one mixin over mmseg's.

Shapes: N images, L logits, C feature channels, h x w the head's resolution.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import torch.nn.functional as F
from mmseg.models import decode_heads
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.context import ContextStages
from histnet_mm.context.geometry import Extent, valid_cells
from histnet_mm.context.stages import STAGE_ARGUMENTS
from histnet_mm.models.stock import HasStockForm
from histnet_mm.models.tapping import tapped
from histnet_mm.seg.loss import fused_loss, has_plain_cross_entropy, mend_losses
from histnet_mm.seg.padding import check_window, image_extent


class BaseOutputs(NamedTuple):
    """The stock head's topmost features (N, C, h, w) and its logits (N, L, h, w)."""

    features: Tensor
    logits: Tensor


class HistHeadMixin(HasStockForm, BaseDecodeHead):
    """Add context stages to any decode head that classifies with ``conv_seg``::

        @MODELS.register_module()
        class HistMyHead(HistHeadMixin, MyHead): ...

    The arguments are those of :class:`~histnet_mm.context.ContextStages`; the rest go to the head.
    """

    own_arguments = STAGE_ARGUMENTS

    def __init__(
        self,
        *args: Any,
        num_stages: int = 2,
        context: dict | None = None,
        fusion: Literal['concat', 'scale_shift'] = 'concat',
        residual: bool = True,
        prediction: Literal['mean', 'last'] = 'last',
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        sizes = self.conv_seg.in_channels, self.out_channels
        self.context = ContextStages(*sizes, num_stages, context, fusion, residual, prediction)
        mend_losses(self)

    def base_outputs(self, inputs: Sequence[Tensor]) -> BaseOutputs:
        head, classifier = tapped(self, 'conv_seg')
        logits = super(HistHeadMixin, head).forward(inputs)
        features = classifier.inputs[-1]
        if features.shape[2:] != logits.shape[2:]:  # a skip connection has refined the logits
            features = F.interpolate(features, logits.shape[2:], mode='bilinear')
        return BaseOutputs(features, logits)

    def upsample(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        """Override to learn the upsampling to ``size``. What is left of it is done bilinearly."""
        return logits

    def stage_logits(
        self,
        base: BaseOutputs,
        size: Sequence[int] | None = None,
        extents: Sequence[Extent] = (),
        contexts: Sequence[Tensor] | None = None,
    ) -> list[Tensor]:
        """Return each stage's logits. Training, testing and export all come through here.

        Args:
            size: That of the padded images, for a head that learns its upsampling.
            contexts: Each later stage's context, if it is of more than these images.
        """
        stages = self.context(*base, valid_cells(extents, base.logits), contexts).logits
        return stages if size is None else [self.upsample(logits, size) for logits in stages]

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        """Return the final logits (N, L, h, w) of images without padding."""
        return self.context.predict(self.stage_logits(self.base_outputs(inputs)))

    def predict(
        self, inputs: Sequence[Tensor], batch_img_metas: list[dict], test_cfg: Any
    ) -> Tensor:
        first = batch_img_metas[0]
        size = first.get('pad_shape', first['img_shape'])[:2]
        if (test_cfg or {}).get('mode') == 'slide':
            check_window(batch_img_metas)
            size = first['img_shape']
        extents = [image_extent(meta) for meta in batch_img_metas]
        stages = self.stage_logits(self.base_outputs(inputs), size, extents)
        return self.predict_by_feat(self.context.predict(stages), batch_img_metas)

    def loss(
        self, inputs: Sequence[Tensor], batch_data_samples: list[SegDataSample], train_cfg: Any
    ) -> dict[str, Tensor]:
        """Return each stage's losses: stage 1's by the stock names, stage 2's after ``s2.``."""
        extents = [image_extent(sample.metainfo) for sample in batch_data_samples]
        labels = self._stack_batch_gt(batch_data_samples)[:, 0]
        host_loss = type(self).loss_by_feat is BaseDecodeHead.loss_by_feat
        losses: dict[str, Tensor] = {}
        stages = self.stage_logits(self.base_outputs(inputs), labels.shape[1:], extents)
        for number, logits in enumerate(stages, start=1):
            if host_loss and has_plain_cross_entropy(self):
                stage = fused_loss(self, logits, labels)
            else:
                stage = self.loss_by_feat(logits, batch_data_samples)
            prefix = f's{number}.' if number > 1 else ''
            losses |= {prefix + name: value for name, value in stage.items()}
        return losses


@MODELS.register_module()
class HistFCNHead(HistHeadMixin, decode_heads.FCNHead):
    """FCN with context stages."""


@MODELS.register_module()
class HistASPPHead(HistHeadMixin, decode_heads.ASPPHead):
    """DeepLabV3 with context stages."""


@MODELS.register_module()
class HistDepthwiseSeparableASPPHead(HistHeadMixin, decode_heads.DepthwiseSeparableASPPHead):
    """DeepLabV3+ with context stages."""


@MODELS.register_module()
class HistPSPHead(HistHeadMixin, decode_heads.PSPHead):
    """PSPNet with context stages."""


@MODELS.register_module()
class HistUPerHead(HistHeadMixin, decode_heads.UPerHead):
    """UPerNet with context stages."""


@MODELS.register_module()
class HistSegformerHead(HistHeadMixin, decode_heads.SegformerHead):
    """SegFormer with context stages."""
