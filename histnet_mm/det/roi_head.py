"""HistNet-OD: classify each box again, knowing what the image's other boxes look like.

Shapes: N images, R boxes in the batch, M boxes in the fullest image, C feature channels,
K classes with the background.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmdet.models import BaseRoIHead, StandardRoIHead, roi_heads
from mmdet.models.losses import accuracy
from mmdet.models.task_modules import SamplingResult
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import bbox2roi
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from histnet_mm.context.mixin import ContextStagesMixin
from histnet_mm.context.stages import StageOutputs
from histnet_mm.errors import InputError
from histnet_mm.models.tapping import tapped
from histnet_mm.models.variants import check_arguments, register_refusals, register_variants

USE_THE_NECK = (
    "Keep the RoI head's stock type, put 'Hist' before the model's type, and add a HistogramNeck."
)


class LevelsInContext(tuple[Tensor, ...]):
    """Feature maps that carry their images' voters through the host's sampling of boxes."""

    voters: list[Tensor]
    metas: list[dict]


class ClassifiedLevels(tuple[Tensor, ...]):
    """Feature maps that carry their boxes' final scores into the host's ``predict_bbox``."""

    boxes: dict


class HistRoIHeadMixin(ContextStagesMixin, BaseRoIHead):
    """Add context stages to a ``StandardRoIHead`` or a subclass. Box regression stays stage 1's.

    mmdet trains on boxes sampled by their labels, ground truth included. Their histogram would
    leak the labels and differ from the one at test time, so the best proposals vote in both.

    ``test_cfg.rcnn.report_stages`` also detects with each stage alone.

    Args:
        num_voters: How many of each image's best proposals vote.
        sampled_votes: Let the sampled boxes vote in training after all, as an ablation.

    The other arguments are those of :class:`~histnet_mm.context.ContextStages` and of the host.
    """

    own_arguments = (*ContextStagesMixin.own_arguments, 'num_voters', 'sampled_votes')

    def __init__(self, num_voters: int = 64, sampled_votes: bool = False, **kwargs: Any) -> None:
        check_arguments(type(self), kwargs, 'HistCascadeRoIHead')
        if num_voters < 1:
            raise InputError(f'num_voters must be at least 1, got {num_voters}.')
        super().__init__(**kwargs)
        self.num_voters, self.sampled_votes = num_voters, sampled_votes

    def stage_sizes(self) -> tuple[int, int]:
        head = self.last_box_head
        if head.custom_cls_channels or getattr(head.loss_cls, 'use_sigmoid', False):
            raise InputError(f'A stage needs a plain softmax over the classes. {USE_THE_NECK}')
        return head.fc_cls.in_features, head.fc_cls.out_features

    @property
    def last_box_head(self) -> Any:
        """The box head whose features the stages read."""
        return self.bbox_head

    def _bbox_forward(self, x: Sequence[Tensor], rois: Tensor) -> dict:
        """Add the box head's last features (R, C), which it does not return, as ``cls_feats``."""
        if isinstance(x, ClassifiedLevels):
            return x.boxes
        head, classifier = tapped(self, 'bbox_head.fc_cls')
        boxes = super(HistRoIHeadMixin, head)._bbox_forward(x, rois)
        return dict(boxes, cls_feats=classifier.inputs[0])

    def classify(
        self, x: Sequence[Tensor], boxes: list[Tensor], metas: list[dict], **features: Any
    ) -> dict:
        """Score each image's boxes as the host does in testing: ``cls_score`` and ``cls_feats``."""
        return self._bbox_forward(x, bbox2roi(boxes))

    def run_stages(
        self, boxes: dict, counts: Sequence[int], contexts: list[Tensor] | None = None
    ) -> StageOutputs:
        """Run the stages on classified boxes, ``counts`` per image. Logits are (R, K)."""
        features, logits = (
            pad_sequence(boxes[key].split(list(counts)), batch_first=True).transpose(1, 2)
            for key in ('cls_feats', 'cls_score')
        )
        mask = torch.arange(logits.shape[2]) < torch.tensor(counts)[:, None]
        # Found on the CPU: indexing by a mask on a GPU would wait for the GPU.
        rows = mask.flatten().nonzero()[:, 0].to(logits.device, non_blocking=True)
        outputs = self.context(features, logits, mask.to(rows.device, non_blocking=True), contexts)
        stages = [stage.transpose(1, 2).flatten(0, 1)[rows] for stage in outputs.logits]
        return outputs._replace(logits=stages)

    def voters(self, proposals: InstanceData) -> Tensor:
        """Return the indices of an image's best proposals; without scores, of its first."""
        scores = proposals.get('scores', proposals.bboxes.new_zeros(len(proposals)))
        return scores.argsort(descending=True, stable=True)[: self.num_voters]

    def loss(
        self,
        x: Sequence[Tensor],
        rpn_results_list: list[InstanceData],
        batch_data_samples: list[DetDataSample],
    ) -> dict:
        if not self.sampled_votes:
            x = LevelsInContext(x)
            x.voters = [proposals.bboxes[self.voters(proposals)] for proposals in rpn_results_list]
            x.metas = [sample.metainfo for sample in batch_data_samples]
        return super().loss(x, rpn_results_list, batch_data_samples)

    def bbox_loss(
        self, x: Sequence[Tensor], sampling_results: list[SamplingResult], *args: Any, **kwargs: Any
    ) -> dict:
        boxes = super().bbox_loss(x, sampling_results, *args, **kwargs)
        boxes['loss_bbox'] |= self.stage_losses(x, boxes, sampling_results, self.train_cfg)
        return boxes

    def stage_losses(
        self,
        x: Sequence[Tensor],
        boxes: dict,
        sampled: list[SamplingResult],
        train_cfg: Any,
        **features: Any,
    ) -> dict[str, Tensor]:
        """Return each later stage's loss, under names that start with ``s2.`` and so on."""
        losses, contexts, head = {}, None, self.last_box_head
        # With no box the host leaves its loss out, and DDP would wait for the gradients.
        if not len(boxes['cls_score']):
            losses['loss_cls'] = boxes['cls_score'].sum()
        if not self.context.stages:
            return losses
        if isinstance(x, LevelsInContext):
            votes = self.classify(x, x.voters, x.metas, **features)
            contexts = self.run_stages(votes, [len(image) for image in x.voters]).contexts
        elif not self.sampled_votes:
            raise InputError(
                "This model calls bbox_loss without the RoI head's loss, so only boxes sampled by "
                'their labels could vote. To accept that, set sampled_votes=True.'
            )
        counts = [len(image.pos_inds) + len(image.neg_inds) for image in sampled]
        labels, weights = _class_targets(sampled, head.num_classes, train_cfg.pos_weight)
        for number, logits in enumerate(self.run_stages(boxes, counts, contexts).logits[1:], 2):
            loss = head.loss_cls(logits, labels, weights, avg_factor=max(len(labels), 1))
            losses |= {f's{number}.loss_cls': loss, f's{number}.acc': accuracy(logits, labels)}
        return losses

    def predict_bbox(
        self,
        x: Sequence[Tensor],
        batch_img_metas: list[dict],
        rpn_results_list: list[InstanceData],
        rcnn_test_cfg: dict | None,
        rescale: bool = False,
        **features: Any,
    ) -> list[InstanceData]:
        proposals = [image.bboxes for image in rpn_results_list]
        boxes = self.classify(x, proposals, batch_img_metas, **features)
        counts = [len(image) for image in proposals]
        stages = [boxes['cls_score']]
        if self.context.stages:
            voters = [self.voters(image) for image in rpn_results_list]
            rows = torch.cat([best + sum(counts[:image]) for image, best in enumerate(voters)])
            votes = {key: boxes[key][rows] for key in ('cls_feats', 'cls_score')}
            contexts = self.run_stages(votes, [len(best) for best in voters]).contexts
            stages = self.run_stages(boxes, counts, contexts).logits
        host_predict = super().predict_bbox

        def detect(logits: Tensor, rescale: bool) -> list[InstanceData]:
            levels = ClassifiedLevels(x)
            levels.boxes = dict(boxes, cls_score=logits)
            return host_predict(levels, batch_img_metas, rpn_results_list, rcnn_test_cfg, rescale)

        detections = detect(self.context.predict(stages), rescale)
        if (rcnn_test_cfg or {}).get('report_stages') and len(stages) > 1:
            # A mask branch rescales the final boxes later, but never sees these.
            with torch.no_grad():  # metainfo is deep-copied, which a graph cannot be
                by_stage = [detect(logits, rescale or self.with_mask) for logits in stages]
            for final, *alone in zip(detections, *by_stage, strict=True):
                final.set_metainfo(dict(stages=[stage.to_dict() for stage in alone]))
        return detections


def _class_targets(
    sampled: list[SamplingResult], background: int, positive_weight: float
) -> tuple[Tensor, Tensor]:
    """Return labels and weights (R,). The host's way would code the boxes again, and sync a GPU."""
    by_image = [F.pad(s.pos_gt_labels, (0, len(s.neg_inds)), value=background) for s in sampled]
    labels, weight = torch.cat(by_image), positive_weight if positive_weight > 0 else 1
    return labels, torch.where(labels < background, weight, 1.0)


@MODELS.register_module(['HistRoIHead', 'HistStandardRoIHead'])
class HistRoIHead(HistRoIHeadMixin, StandardRoIHead):
    """``StandardRoIHead`` with context stages."""


NAMES = 'DoubleHead Dynamic Grid MaskScoring PISA PointRend Trident'.split()
SUBCLASSES = [getattr(roi_heads, f'{name}RoIHead') for name in NAMES]
register_variants(MODELS, HistRoIHeadMixin, SUBCLASSES, globals())
register_refusals(
    MODELS,
    dict(
        SparseRoIHead=f'this head has no proposals to vote and no softmax. {USE_THE_NECK}',
        MultiInstanceRoIHead=f'this head gives each box several sets of scores. {USE_THE_NECK}',
    ),
)
