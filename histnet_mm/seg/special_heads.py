"""mmseg's heads that do not classify with a ``conv_seg`` of their own.

Shapes: N images, L logits, C feature channels, h x w the head's resolution.
"""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.models.decode_heads import IterativeDecodeHead, PointHead, SegmenterMaskTransformerHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.models.islands import in_fp32
from histnet_mm.models.variants import register_refusals
from histnet_mm.seg.heads import BaseOutputs, HistHeadMixin, at_size_of


@MODELS.register_module()
class HistSegmenterMaskTransformerHead(HistHeadMixin, SegmenterMaskTransformerHead):
    """Segmenter with context stages. They read the patches that it compares with the classes."""

    classifier = 'patch_proj'

    def stage_sizes(self) -> tuple[int, int]:
        return self.patch_proj.in_features, self.out_channels

    def base_outputs(self, inputs: Sequence[Tensor], *previous: Tensor) -> BaseOutputs:
        logits, projection = self.host_forward(inputs)
        features = projection.inputs[-1].transpose(1, 2).unflatten(2, logits.shape[2:])
        return BaseOutputs(features, logits, logits)


@MODELS.register_module()
class HistIterativeDecodeHead(HistHeadMixin, IterativeDecodeHead):
    """K-Net with context stages after its last kernel update."""

    classifier = 'kernel_generate_head.conv_seg'

    def base_outputs(self, inputs: Sequence[Tensor], *previous: Tensor) -> BaseOutputs:
        base = super().base_outputs(inputs)
        return base._replace(logits=base.outputs[-1]) if self.training else base

    def stage_loss(
        self, base: BaseOutputs, logits: Tensor, samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        return self.kernel_generate_head.loss_by_feat(logits, samples)


@MODELS.register_module()
class HistPointHead(HistHeadMixin, PointHead):
    """PointRend with context stages. They correct the coarse logits, before points refine them.

    The points themselves cannot vote: they are the most uncertain few, and random in training.
    """

    def stage_sizes(self) -> tuple[int, int]:
        return sum(self.in_channels), self.out_channels

    def base_outputs(self, inputs: Sequence[Tensor], *previous: Tensor) -> BaseOutputs:
        (coarse,) = previous
        levels = [at_size_of(coarse, level) for level in self._transform_inputs(inputs)]
        return BaseOutputs(torch.cat(levels, dim=1), coarse, inputs)

    def forward(self, *point_features: Any) -> Tensor:
        """Classify points, as the host's ``loss`` and ``predict`` expect of this head."""
        return PointHead.forward(self, *point_features)

    def refine(self, logits: Tensor, base: BaseOutputs, test_cfg: Any) -> Tensor:
        growth = test_cfg.scale_factor**test_cfg.subdivision_steps
        metas = [dict(img_shape=[int(side * growth) for side in logits.shape[2:]])]
        # The host scatters the points' logits into the maps, so they must have one type.
        with torch.autocast(logits.device.type, enabled=False):
            return PointHead.predict(self, in_fp32(base.outputs), logits, metas, test_cfg)

    def host_loss(
        self, base: BaseOutputs, stages: list[Tensor], samples: list[SegDataSample], train_cfg: Any
    ) -> dict[str, Tensor]:
        """Return the points' loss. Stage 1's coarse logits have theirs in the previous head."""
        return PointHead.loss(
            self, base.outputs, self.context_stages.predict(stages), samples, train_cfg
        )

    def stage_loss(
        self, base: BaseOutputs, logits: Tensor, samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        return self.pixel_loss(logits, samples)


CLASSIFIES_MASKS = (
    'this head classifies masks, not pixels. Keep its type, and add a HistogramNeck to a '
    "model of the type 'HistEncoderDecoder'."
)
register_refusals(
    MODELS,
    dict(
        MaskFormerHead=CLASSIFIES_MASKS,
        Mask2FormerHead=CLASSIFIES_MASKS,
        SideAdapterCLIPHead='HistNet does not support models that read text.',
        VPDDepthHead='HistNet needs class scores, and this head predicts depth.',
    ),
)
