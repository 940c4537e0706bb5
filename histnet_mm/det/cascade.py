"""Context stages after a cascade of box heads: Cascade R-CNN, HTC and SCNet.

A cascade trains each box head on its own boxes, and tests with the mean of their logits. So a
context stage reads the last box head's features, learns a correction on that head's boxes, and in
testing adds it to the mean. The voters go through the whole cascade, in training as in testing.
"""

from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models.roi_heads import CascadeRoIHead, HybridTaskCascadeRoIHead, SCNetRoIHead
from mmdet.models.task_modules import SamplingResult
from mmdet.registry import MODELS
from mmdet.structures.bbox import bbox2roi
from torch import Tensor

from histnet_mm.det.roi_head import ClassifiedLevels, HistRoIHeadMixin
from histnet_mm.models.tapping import Tap, tapped
from histnet_mm.models.variants import register_variants


class HistCascadeMixin(HistRoIHeadMixin):
    """Add context stages to a ``CascadeRoIHead`` or a subclass."""

    @property
    def last_box_head(self) -> Any:
        return self.bbox_head[-1]

    def _tapped_host(self) -> tuple[Any, Tap]:
        """Return the host's methods of a twin, and a tap on its last classifier."""
        head, classifier = tapped(self, f'bbox_head.{self.num_stages - 1}.fc_cls')
        return super(HistRoIHeadMixin, head), classifier

    def _bbox_forward(self, *args: Any, **kwargs: Any) -> dict:
        return super(HistRoIHeadMixin, self)._bbox_forward(*args, **kwargs)

    def classify(
        self, x: Sequence[Tensor], boxes: list[Tensor], metas: list[dict], **features: Any
    ) -> dict:
        rois, counts = bbox2roi(boxes), [len(image) for image in boxes]
        if not len(rois):  # the host cannot refine no boxes
            classifier = self.last_box_head.fc_cls
            nothing = rois.new_zeros(0, classifier.in_features)
            return dict(cls_feats=nothing, cls_score=classifier(nothing))
        host, classifier = self._tapped_host()
        rois, logits, deltas = host._refine_roi(x, rois, metas, counts, **features)
        return dict(
            rois=rois, cls_score=torch.cat(logits), bbox_pred=deltas, cls_feats=classifier.inputs[0]
        )

    def _refine_roi(self, x: Sequence[Tensor], *args: Any, **kwargs: Any) -> tuple:
        if not isinstance(x, ClassifiedLevels):
            return super()._refine_roi(x, *args, **kwargs)
        counts = [len(image) for image in x.boxes['rois']]
        return x.boxes['rois'], x.boxes['cls_score'].split(counts), x.boxes['bbox_pred']

    def bbox_loss(  # type: ignore[override]
        self,
        stage: int,
        x: Sequence[Tensor],
        sampling_results: list[SamplingResult],
        **features: Any,
    ) -> dict:
        host, classifier = self._tapped_host()
        boxes = host.bbox_loss(stage, x, sampling_results, **features)
        if stage == self.num_stages - 1:
            boxes['cls_feats'] = classifier.inputs[0]
            boxes['loss_bbox'] |= self.stage_losses(
                x, boxes, sampling_results, self.train_cfg[stage], **features
            )
        return boxes


register_variants(
    MODELS, HistCascadeMixin, [CascadeRoIHead, HybridTaskCascadeRoIHead, SCNetRoIHead], globals()
)
