"""HistNet-OD: classify each box again, knowing what the image's other boxes look like.

Shapes: N images, R boxes in the batch, M boxes in the fullest image, C feature channels,
K classes with the background.
"""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from mmdet.models import StandardRoIHead
from mmdet.models.task_modules import SamplingResult
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import bbox2roi
from mmengine.structures import InstanceData
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from histnet_mm.context import ContextStages
from histnet_mm.context.stages import STAGE_ARGUMENTS, StageOutputs
from histnet_mm.errors import InputError
from histnet_mm.models.stock import HasStockForm
from histnet_mm.models.tapping import tapped


class LevelsInContext(tuple[Tensor, ...]):
    """Feature maps that carry their images' contexts through the host's sampling of boxes."""

    contexts: list[Tensor]


@MODELS.register_module()
class HistRoIHead(HasStockForm, StandardRoIHead):
    """``StandardRoIHead`` with context stages. Box regression stays stage 1's.

    mmdet trains on boxes sampled by their labels, ground truth included. Their histogram would
    leak the labels and differ from the one at test time, so the best proposals vote in both.

    ``test_cfg.rcnn.report_stages`` also detects with each stage alone.

    Args:
        num_voters: How many of each image's best proposals vote.
        sampled_votes: Let the sampled boxes vote in training after all, as an ablation.

    The other arguments are those of :class:`~histnet_mm.context.ContextStages` and of the host.
    """

    own_arguments = (*STAGE_ARGUMENTS, 'num_voters', 'sampled_votes')

    def __init__(
        self,
        num_stages: int = 2,
        context: dict | None = None,
        fusion: Literal['concat', 'scale_shift'] = 'concat',
        residual: bool = True,
        prediction: Literal['mean', 'last'] = 'last',
        num_voters: int = 64,
        sampled_votes: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if self.bbox_head.custom_cls_channels:
            raise InputError('HistRoIHead needs a box head with a plain softmax over its classes.')
        if num_voters < 1:
            raise InputError(f'num_voters must be at least 1, got {num_voters}.')
        sizes = self.bbox_head.fc_cls.in_features, self.bbox_head.fc_cls.out_features
        self.context = ContextStages(*sizes, num_stages, context, fusion, residual, prediction)
        self.num_voters, self.sampled_votes = num_voters, sampled_votes

    def _bbox_forward(self, x: Sequence[Tensor], rois: Tensor) -> dict:
        """Add the box head's last features (R, C), which it does not return, as ``cls_feats``."""
        head, classifier = tapped(self, 'bbox_head.fc_cls')
        return dict(super(HistRoIHead, head)._bbox_forward(x, rois), cls_feats=classifier.inputs[0])

    def run_stages(
        self, boxes: dict, counts: Sequence[int], contexts: list[Tensor] | None = None
    ) -> StageOutputs:
        """Run the stages on ``_bbox_forward``'s boxes, ``counts`` per image. Logits are (R, K)."""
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
        if self.context.stages and not self.sampled_votes:
            voters = [proposals.bboxes[self.voters(proposals)] for proposals in rpn_results_list]
            boxes = self._bbox_forward(x, bbox2roi(voters))
            x = LevelsInContext(x)
            x.contexts = self.run_stages(boxes, [len(image) for image in voters]).contexts
        return super().loss(x, rpn_results_list, batch_data_samples)

    def bbox_loss(self, x: Sequence[Tensor], sampling_results: list[SamplingResult]) -> dict:
        """Add each later stage's loss, under names that start with ``s2.`` and so on."""
        rois = bbox2roi([result.priors for result in sampling_results])
        boxes = self._bbox_forward(x, rois)
        counts = [len(result.priors) for result in sampling_results]
        targets = self.bbox_head.get_targets(sampling_results, self.train_cfg)
        losses: dict[str, Tensor] = {}
        contexts = x.contexts if isinstance(x, LevelsInContext) else None
        for number, logits in enumerate(self.run_stages(boxes, counts, contexts).logits, start=1):
            deltas, prefix = (boxes['bbox_pred'], '') if number == 1 else (None, f's{number}.')
            # With no box the host leaves the loss out, and DDP would wait for its gradients.
            stage = {'loss_cls': logits.sum()} | self.bbox_head.loss(logits, deltas, rois, *targets)
            losses |= {prefix + name: value for name, value in stage.items()}
        return dict(boxes, loss_bbox=losses)

    def predict_bbox(
        self,
        x: Sequence[Tensor],
        batch_img_metas: list[dict],
        rpn_results_list: list[InstanceData],
        rcnn_test_cfg: dict | None,
        rescale: bool = False,
    ) -> list[InstanceData]:
        rois = bbox2roi([proposals.bboxes for proposals in rpn_results_list])
        boxes = self._bbox_forward(x, rois)
        counts = [len(proposals) for proposals in rpn_results_list]
        stages = [boxes['cls_score']]
        if self.context.stages:
            voters = [self.voters(proposals) for proposals in rpn_results_list]
            rows = torch.cat([best + sum(counts[:image]) for image, best in enumerate(voters)])
            votes = {key: boxes[key][rows] for key in ('cls_feats', 'cls_score')}
            contexts = self.run_stages(votes, [len(best) for best in voters]).contexts
            stages = self.run_stages(boxes, counts, contexts).logits
        deltas = boxes['bbox_pred']

        def detect(logits: Tensor, rescale: bool) -> list[InstanceData]:
            return self.bbox_head.predict_by_feat(
                rois.split(counts),
                logits.split(counts),
                [None] * len(counts) if deltas is None else deltas.split(counts),
                batch_img_metas,
                rcnn_test_cfg,
                rescale,
            )

        detections = detect(self.context.predict(stages), rescale)
        if (rcnn_test_cfg or {}).get('report_stages') and len(stages) > 1:
            # A mask branch rescales the final boxes later, but never sees these.
            by_stage = [detect(logits, rescale or self.with_mask) for logits in stages]
            for final, *alone in zip(detections, *by_stage, strict=True):
                final.set_metainfo(dict(stages=[stage.to_dict() for stage in alone]))
        return detections
