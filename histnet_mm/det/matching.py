"""COCO's average precision, one image at a time, and under any weighting of the images.

pycocotools matches each image's boxes. Its own sum needs every box of the set at once, as Python
objects, and cannot weight an image.

Shapes: I images, K classes, G true boxes, D detections, T IoU thresholds.
"""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import NamedTuple

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval, Params

from histnet_mm.errors import InputError
from histnet_mm.results import Detections

COCO_RULES = Params('bbox')
HIT, FALSE, IGNORED = 1, 0, -1


class Truth(NamedTuple):
    boxes: np.ndarray
    labels: np.ndarray
    is_crowd: np.ndarray
    """Crowds and difficult objects, which are neither found nor missed."""


class Matches(NamedTuple):
    found: Detections
    outcomes: np.ndarray
    """``HIT``, ``FALSE`` or ``IGNORED`` (D, T), for IoUs of 0.5 to 0.95."""
    objects: np.ndarray
    """The true box (D,) that each hit at an IoU of 0.5 found."""


def _as_coco(boxes: np.ndarray, labels: np.ndarray, **columns: np.ndarray) -> COCO:
    annotations = []
    for row, (left, top, right, bottom) in enumerate(boxes.tolist()):
        bbox = [left, top, right - left, bottom - top]
        entry = dict(id=row + 1, image_id=0, category_id=int(labels[row]), bbox=bbox)
        extras = {key: column[row].item() for key, column in columns.items()}
        annotations.append(dict(entry, area=bbox[2] * bbox[3], **extras))
    coco = COCO()
    categories = [dict(id=label) for label in np.unique(labels).tolist()]
    coco.dataset = dict(images=[dict(id=0)], categories=categories, annotations=annotations)
    coco.createIndex()
    return coco


def match(found: Detections, truth: Truth) -> Matches:
    """Match one image's detections. As in COCO, only the best 100 of each class count."""
    order = np.argsort(-found.scores, kind='stable')
    found = Detections(*(column[order] for column in found))
    outcomes = np.full((len(order), len(COCO_RULES.iouThrs)), FALSE, np.int8)
    objects = np.full(len(order), -1, np.int32)
    most = COCO_RULES.maxDets[-1]
    for label in np.flatnonzero(np.bincount(found.labels) > most):
        outcomes[np.flatnonzero(found.labels == label)[most:]] = IGNORED
    rows = np.flatnonzero(np.isin(found.labels, truth.labels))  # the others can only be false
    if not len(rows):
        return Matches(found, outcomes, objects)
    with redirect_stdout(io.StringIO()):
        guesses = _as_coco(found.boxes[rows], found.labels[rows], score=found.scores[rows])
        evaluation = COCOeval(_as_coco(*truth[:2], iscrowd=truth.is_crowd), guesses, 'bbox')
        evaluation.params.areaRng = COCO_RULES.areaRng[:1]  # boxes of all sizes
        evaluation.evaluate()
    for result in filter(None, evaluation.evalImgs):
        own = rows[np.array(result['dtIds'], int) - 1]
        outcomes[own] = np.where(result['dtIgnore'], IGNORED, result['dtMatches'] > 0).T
        objects[own] = result['dtMatches'][0] - 1
    return Matches(found, outcomes, objects)


class MatchedSet:
    """A whole test's matches. ``arrays`` is what a report keeps of them."""

    def __init__(self, arrays: Mapping[str, np.ndarray], name: object = 'The test') -> None:
        self.arrays, self.name, self.truth = dict(arrays), name, arrays['truth']
        order = np.lexsort((-arrays['scores'], arrays['labels']))
        ends = np.searchsorted(arrays['labels'][order], np.arange(1, self.truth.shape[1]))
        self._images = np.split(arrays['images'][order], ends)
        self._outcomes = np.split(arrays['outcomes'][order], ends)

    @classmethod
    def of(cls, matches: Sequence[Matches], truths: Sequence[Truth], classes: int) -> 'MatchedSet':
        counts = [np.bincount(t.labels[~t.is_crowd], minlength=classes) for t in truths]
        return cls(
            dict(
                truth=np.stack(counts),
                images=np.repeat(np.arange(len(matches)), [len(m.outcomes) for m in matches]),
                labels=np.concatenate([each.found.labels for each in matches]),
                scores=np.concatenate([each.found.scores for each in matches]),
                outcomes=np.concatenate([each.outcomes for each in matches]),
            )
        )

    def average_precisions(self, iou: int = 0, weights: np.ndarray | None = None) -> np.ndarray:
        """Return each class's AP (K,) in percent at one of the IoUs, or NaN without objects."""
        weights = np.ones(len(self.truth)) if weights is None else weights
        objects = weights @ self.truth
        precisions = np.full(len(objects), np.nan)
        for label in np.flatnonzero(objects):
            outcomes, counts = self._outcomes[label][:, iou], weights[self._images[label]]
            is_hit = outcomes == HIT  # precision peaks only at these
            hits, guesses = counts[is_hit].cumsum(), (counts * (outcomes != IGNORED)).cumsum()
            precision = np.append(hits / np.maximum(guesses[is_hit], 1), 0)
            best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
            reached = np.searchsorted(hits / objects[label], COCO_RULES.recThrs)
            precisions[label] = 100 * best_from_here[reached].mean()
        return precisions

    def scores(self, weights: np.ndarray) -> dict[str, float]:
        """Count each image as many times as ``weights`` (I,) says."""
        if not (weights @ self.truth).any():
            labelled = f'{self.truth.any(1).sum()} of its {len(weights)} images'
            raise InputError(f'{self.name} is too small to resample: {labelled} have objects.')
        return dict(mAP50=float(np.nanmean(self.average_precisions(0, weights))))
