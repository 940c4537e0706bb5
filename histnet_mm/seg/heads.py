"""HistNet decode heads: one mixin over mmseg's.

Shapes: N images, L logits, C feature channels, h x w the head's resolution.
"""

from collections.abc import Sequence
from inspect import signature
from typing import Any, NamedTuple

import torch.nn.functional as F
from mmseg.models import decode_heads
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from mmseg.utils import add_prefix
from torch import Tensor, nn

from histnet_mm.context.geometry import Extent, valid_cells
from histnet_mm.context.mixin import ContextStagesMixin
from histnet_mm.errors import InputError
from histnet_mm.models.tapping import Tap, tapped
from histnet_mm.models.variants import register_variants
from histnet_mm.seg.loss import fused_loss, has_plain_cross_entropy, mend_losses
from histnet_mm.seg.padding import check_window, image_extent


class BaseOutputs(NamedTuple):
    """What the stock head computes, and a stage builds on."""

    features: Tensor
    """The topmost features (N, C, h, w)."""
    logits: Tensor
    """The logits (N, L, h, w) that the head predicts with."""
    outputs: Any = None
    """All that it returned. Some heads add outputs that only have a loss."""


class HistHeadMixin(ContextStagesMixin, BaseDecodeHead):
    """Add context stages to any decode head that classifies with ``conv_seg``::

        @MODELS.register_module()
        class HistMyHead(HistHeadMixin, MyHead): ...

    The head may return several outputs, and may be the last of a cascade. The arguments are those
    of :class:`~histnet_mm.context.ContextStages`; the rest go to the head.
    """

    classifier = 'conv_seg'
    """The layer that reads the topmost features."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        mend_heads(self)

    def stage_sizes(self) -> tuple[int, int]:
        if self.classifier not in dict(self.named_modules()):
            raise InputError(
                f'{type(self).__name__} has no {self.classifier} for a stage to follow. If it is '
                "one of mmseg's heads, leave out the mixin and put 'Hist' before its type."
            )
        return self.get_submodule(self.classifier).in_channels, self.out_channels

    def host_forward(self, *inputs: Any) -> tuple[Any, Tap]:
        """Return the stock head's outputs, and what passed through its classifier."""
        head, classifier = tapped(self, self.classifier)
        return super(HistHeadMixin, head).forward(*inputs), classifier

    def base_outputs(self, inputs: Sequence[Tensor], *previous: Tensor) -> BaseOutputs:
        """Run the stock head. In a cascade it also reads the ``previous`` head's logits."""
        outputs, classifier = self.host_forward(inputs, *previous)
        logits = outputs
        if not isinstance(outputs, Tensor):
            classified = (output for output in outputs if output is classifier.outputs[-1])
            logits = next(classified, outputs[0])
        return BaseOutputs(at_size_of(logits, classifier.inputs[-1]), logits, outputs)

    def upsample(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        """Override to learn the upsampling to ``size``. What is left of it is done bilinearly."""
        return logits

    def refine(self, logits: Tensor, base: BaseOutputs, test_cfg: Any) -> Tensor:
        """Override if the head does more to its logits in testing."""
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
        mask = valid_cells(extents, base.logits)
        stages = self.context_stages(base.features, base.logits, mask, contexts).logits
        return stages if size is None else [self.upsample(logits, size) for logits in stages]

    def forward(self, inputs: Sequence[Tensor], *previous: Tensor) -> Any:
        """Return the head's outputs with the final logits (N, L, h, w), if nothing is padded."""
        base = self.base_outputs(inputs, *previous)
        logits = self.context_stages.predict(self.stage_logits(base))
        if isinstance(base.outputs, Tensor):
            return logits
        return tuple(logits if output is base.logits else output for output in base.outputs)

    def predict(self, *args: Any, **kwargs: Any) -> Tensor:
        """Take the host's arguments, among which a cascade puts the previous head's logits."""
        *inputs, metas, test_cfg = signature(super().predict).bind(*args, **kwargs).args
        size = metas[0].get('pad_shape', metas[0]['img_shape'])[:2]
        if (test_cfg or {}).get('mode') == 'slide':
            check_window(metas)
            size = metas[0]['img_shape']
        base = self.base_outputs(*inputs)
        stages = self.stage_logits(base, size, [image_extent(meta) for meta in metas])
        logits = self.refine(self.context_stages.predict(stages), base, test_cfg)
        return self.predict_by_feat(logits, metas)

    def loss(self, *args: Any, **kwargs: Any) -> dict[str, Tensor]:
        """Return each stage's losses: stage 1's by the stock names, stage 2's after ``s2.``."""
        *inputs, samples, train_cfg = signature(super().loss).bind(*args, **kwargs).args
        base = self.base_outputs(*inputs)
        extents = [image_extent(sample.metainfo) for sample in samples]
        stages = self.stage_logits(base, samples[0].gt_sem_seg.shape, extents)
        losses = self.host_loss(base, stages, samples, train_cfg)
        for number, logits in enumerate(stages[1:], start=2):
            losses |= add_prefix(self.stage_loss(base, logits, samples), f's{number}')
        return losses

    def host_loss(
        self, base: BaseOutputs, stages: list[Tensor], samples: list[SegDataSample], train_cfg: Any
    ) -> dict[str, Tensor]:
        """Return the losses that the stock head has."""
        if isinstance(base.outputs, Tensor):
            return self.stage_loss(base, stages[0], samples)
        return self.loss_by_feat(base.outputs, samples)

    def stage_loss(
        self, base: BaseOutputs, logits: Tensor, samples: list[SegDataSample]
    ) -> dict[str, Tensor]:
        """Return the losses that the stock head would have on these logits in place of its own."""
        if type(self).loss_by_feat is BaseDecodeHead.loss_by_feat:
            return self.pixel_loss(logits, samples)
        if isinstance(base.outputs, Tensor):
            return self.loss_by_feat(logits, samples)
        # With the other outputs detached, the losses that still have a gradient are this stage's.
        outputs = [logits if output is base.logits else output.detach() for output in base.outputs]
        terms = self.loss_by_feat(outputs, samples).items()
        return {name: term for name, term in terms if term.requires_grad or 'loss' not in name}

    def pixel_loss(self, logits: Tensor, samples: list[SegDataSample]) -> dict[str, Tensor]:
        if has_plain_cross_entropy(self):
            return fused_loss(self, logits, self._stack_batch_gt(samples)[:, 0])
        return BaseDecodeHead.loss_by_feat(self, logits, samples)


def at_size_of(logits: Tensor, features: Tensor) -> Tensor:
    """Resize features, for heads that refine their logits after classifying."""
    if features.shape[2:] == logits.shape[2:]:
        return features
    return F.interpolate(features, logits.shape[2:], mode='bilinear')


def mend_heads(model: nn.Module) -> None:
    """Mend the losses of the heads that have them. K-Net's only wraps such a head."""
    for head in model.modules():
        if isinstance(head, BaseDecodeHead) and hasattr(head, 'loss_decode'):
            mend_losses(head)


# `seg.special_heads` has those that need more than the mixin, or cannot take a stage.
PLAIN_HEADS = (
    'ANN APC ASPP CC DA DDR DM DNL DPT DepthwiseSeparableASPP DepthwiseSeparableFCN EMA Enc FCN '
    'FPN GC ISA LRASPP LightHam NL OCR PID PSA PSP SETRMLA SETRUP STDC Segformer UPer'
).split()
register_variants(
    MODELS, HistHeadMixin, [getattr(decode_heads, f'{name}Head') for name in PLAIN_HEADS], globals()
)
