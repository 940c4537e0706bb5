"""Per-pixel accuracy, per-class accuracy and mIoU, for the prediction and for each stage.

Shapes: I images, S outputs (the final one, then the stages), K classes.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmseg.evaluation import IoUMetric
from mmseg.registry import METRICS
from torch import Tensor

from histnet_mm.errors import InputError


def scores_from_areas(areas: np.ndarray) -> dict[str, float]:
    """Score (3, K) pixel counts: correct, predicted and true. Absent classes are left out."""
    correct, predicted, true = areas
    union = predicted + true - correct
    return dict(
        aAcc=100 * correct.sum() / true.sum(),
        mAcc=100 * np.mean(correct[true > 0] / true[true > 0]),
        mIoU=100 * np.mean(correct[union > 0] / union[union > 0]),
    )


@METRICS.register_module()
class StageIoUMetric(IoUMetric):
    """``IoUMetric``, plus ``s1.aAcc`` and so on if the segmentor reports its stages.

    Args:
        areas_file: Where to save each image's (I, S, 3, K) pixel counts, for bootstrap intervals.
    """

    def __init__(self, areas_file: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.areas_file = areas_file

    @staticmethod
    def intersect_and_union(
        pred_label: Tensor, label: Tensor, num_classes: int, ignore_index: int
    ) -> tuple[Tensor, ...]:
        """Count in integers with one pass; the host's fp32 totals lose pixels past 2**24."""
        rows = torch.where(label == ignore_index, num_classes, label).long()
        pairs = (rows * num_classes + pred_label.long()).flatten()
        confusion = pairs.bincount(minlength=(num_classes + 1) * num_classes).cpu().double()
        confusion = confusion.view(-1, num_classes)[:num_classes]
        correct, predicted, true = confusion.diag(), confusion.sum(0), confusion.sum(1)
        return correct, predicted + true - correct, predicted, true

    def process(self, data_batch: dict, data_samples: Sequence[dict]) -> None:
        classes = len(self.dataset_meta['classes'])
        for sample in data_samples:
            if sample['pred_sem_seg']['data'].max() >= classes:
                raise InputError(f'The model predicts more than the {classes} classes of the data.')
            super().process(data_batch, [sample])
            if not self.format_only:
                label = sample['gt_sem_seg']['data'][0]
                stages = [
                    self.intersect_and_union(mask, label, classes, self.ignore_index)
                    for mask in sample.get('pred_stages', ())
                ]
                self.results[-1] = torch.stack(
                    [torch.stack(a) for a in (self.results[-1], *stages)]
                )

    def compute_metrics(self, results: list[Tensor]) -> dict[str, float]:
        metrics = super().compute_metrics([tuple(image[0]) for image in results])
        if self.format_only:
            return metrics
        areas = torch.stack(results)[:, :, [0, 2, 3]].numpy()
        for number, totals in enumerate(areas.sum(0)[1:], start=1):
            scores = scores_from_areas(totals)
            metrics |= {f's{number}.{name}': round(score, 2) for name, score in scores.items()}
        if self.areas_file:
            Path(self.areas_file).parent.mkdir(parents=True, exist_ok=True)
            np.save(self.areas_file, areas)
        return {name: float(score) for name, score in metrics.items()}


class ReweightedAreas:
    """The scores of an ``areas_file``'s final output, under any weighting of the images."""

    def __init__(self, path: Path) -> None:
        try:
            areas = np.asarray(np.load(path))
        except (ValueError, EOFError) as error:
            raise InputError(f'{path} is truncated, or no areas_file of a test.') from error
        if areas.ndim != 4 or areas.shape[2] != 3:
            raise InputError(f'{path} has the shape {areas.shape}, so it is no areas_file.')
        self.areas, self.truth = areas[:, 0], areas[:, 0, 2]

    def scores(self, weights: np.ndarray) -> dict[str, float]:
        """Count each image as many times as ``weights`` (I,) says."""
        return scores_from_areas(np.tensordot(weights, self.areas, 1))
