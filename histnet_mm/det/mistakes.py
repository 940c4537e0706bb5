"""What a detector gets wrong in one image, once its weak detections are dropped.

Shapes: K classes, G true boxes, D detections.
"""

import numpy as np
from mmdet.evaluation import bbox_overlaps

from histnet_mm.det.matching import FALSE, HIT, IGNORED, Matches, Truth


class Mistakes:
    """The detections that reach a threshold, judged at an IoU of 0.5."""

    def __init__(self, matches: Matches, truth: Truth, threshold: float) -> None:
        self.found, self.truth = matches.found, truth
        outcomes = np.where(matches.found.scores >= threshold, matches.outcomes[:, 0], IGNORED)
        self.hits, self.false = np.flatnonzero(outcomes == HIT), np.flatnonzero(outcomes == FALSE)
        is_missed = ~truth.is_crowd
        is_missed[matches.objects[self.hits]] = False
        self.missed = np.flatnonzero(is_missed)

    def __len__(self) -> int:
        return len(self.false) + len(self.missed)

    def confusions(self, nothing: int) -> list[tuple[int, int]]:
        """Return pairs of a true and a predicted label, with ``nothing`` for a side that lacks.

        A false detection that lies on a missed object is one confusion of their classes.
        """
        labels, true_labels = self.found.labels, self.truth.labels[self.missed]
        pairs = [(label, label) for label in labels[self.hits]]
        overlaps = bbox_overlaps(self.found.boxes[self.false], self.truth.boxes[self.missed])
        is_free = np.ones(len(self.missed), bool)
        for label, ious in zip(labels[self.false], overlaps, strict=True):
            candidates = ious * is_free * (true_labels != label)
            if candidates.max(initial=0) >= 0.5:
                is_free[candidates.argmax()] = False
                pairs.append((true_labels[candidates.argmax()], label))
            else:
                pairs.append((nothing, label))
        return pairs + [(label, nothing) for label in true_labels[is_free]]
