"""What the report keeps of each segmented image.

Shapes: K classes, T thresholds, h x w a thumbnail.
"""

from dataclasses import dataclass
from heapq import nlargest
from typing import Any

import numpy as np
import torch
from scipy.sparse import coo_array
from torch import Tensor

from histnet_mm.errors import InputError
from histnet_mm.seg.metric import confusion_matrix, is_void
from histnet_mm.tasks.reporter import CHANGED_EXAMPLES, EXAMPLES
from histnet_mm.visualization.report.examples import SIDE

THRESHOLDS = 100


@dataclass(eq=False)
class MaskRecord:
    path: str
    confusion: coo_array
    """Pixels (K, K) by true and predicted class."""
    thumbnails: np.ndarray | None
    """The truth, the prediction and any stage 1, (2 or 3, h, w). Void is K."""
    stage_1: coo_array | None = None
    fixed: int = 0
    broken: int = 0
    """Pixels that stage 1 had right and the prediction has wrong. ``fixed`` is the reverse."""
    by_probability: np.ndarray | None = None
    """With two classes, each one's pixels (2, T) by their probability of the second."""

    def __post_init__(self) -> None:
        self.labelled = max(1, int(self.confusion.data.sum()))
        self.wrong = int(self.confusion.data[self.confusion.row != self.confusion.col].sum())


def worst(records: list[MaskRecord]) -> list[MaskRecord]:
    faulty = [record for record in records if record.wrong]
    return nlargest(EXAMPLES, faulty, key=lambda record: record.wrong / record.labelled)


def most_changed(records: list[MaskRecord]) -> list[MaskRecord]:
    changed = [record for record in records if record.fixed or record.broken]
    return nlargest(CHANGED_EXAMPLES, changed, key=lambda r: (r.fixed + r.broken) / r.labelled)


class MaskRecorder:
    """Make records, and drop the thumbnails of those that can no longer reach a gallery."""

    def __init__(self, classes: int, ignore_index: int) -> None:
        self.classes, self.ignore_index = classes, ignore_index
        self.pictured: list[MaskRecord] = []

    def __call__(self, sample: Any) -> MaskRecord:
        record = self._record(sample)
        candidates = [*self.pictured, record]
        shown = {*worst(candidates), *most_changed(candidates)}
        self.pictured = [each for each in candidates if each in shown]
        for each in set(candidates) - shown:
            each.thumbnails = None
        return record

    def _record(self, sample: Any) -> MaskRecord:
        if 'gt_sem_seg' not in sample:
            raise InputError('A report needs labels. Add LoadAnnotations to the test pipeline.')
        final = sample.pred_sem_seg.data[0]
        truth = sample.gt_sem_seg.data[0].to(final.device)
        is_labelled = ~is_void(truth, self.classes, self.ignore_index) & (truth < self.classes)
        masks = [final, *sample.get('pred_stages', ())[:1]]
        confusions = [
            coo_array(confusion_matrix(mask, truth, self.classes, self.ignore_index).numpy())
            for mask in masks
        ]
        small = [torch.where(_small(is_labelled), _small(truth), self.classes), *map(_small, masks)]
        thumbnails = np.stack([mask.numpy(force=True) for mask in small]).astype(np.uint16)
        record = MaskRecord(str(sample.img_path), confusions[0], thumbnails)
        if len(masks) > 1:
            is_right, was_right = ((mask == truth) & is_labelled for mask in masks)
            record.stage_1 = confusions[1]
            record.fixed = int((is_right & ~was_right).count_nonzero())
            record.broken = int((was_right & ~is_right).count_nonzero())
        if self.classes == 2 and 'seg_logits' in sample:
            record.by_probability = _by_probability(sample.seg_logits.data, truth, is_labelled)
        return record


def _small(mask: Tensor) -> Tensor:
    scale = min(1, SIDE / max(mask.shape))
    rows, columns = (
        torch.linspace(0, side - 1, max(1, round(side * scale))).round().long()
        for side in mask.shape
    )
    return mask[rows[:, None], columns]


def _by_probability(scores: Tensor, truth: Tensor, is_labelled: Tensor) -> np.ndarray:
    """A one-channel head has stored its probability, and a two-channel head its logits."""
    scores = scores.float()
    probability = scores[0] if len(scores) == 1 else (scores[1] - scores[0]).sigmoid()
    bins = (probability * THRESHOLDS).long().clamp(0, THRESHOLDS - 1)
    counts = (truth.long() * THRESHOLDS + bins)[is_labelled].bincount(minlength=2 * THRESHOLDS)
    return counts.view(2, THRESHOLDS).numpy(force=True)
