"""Per-pixel accuracy, per-class accuracy and mIoU, for the prediction and for each stage.

Shapes: I images, S outputs (the final one, then the stages), K classes.
"""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from mmseg.evaluation import IoUMetric
from mmseg.registry import METRICS
from torch import Tensor

from histnet_mm.configuration.arguments import parameter_names, refuse_unknown
from histnet_mm.data.prepared import VOID
from histnet_mm.errors import InputError
from histnet_mm.tasks.unscored import leave_out


def scores_from_areas(areas: np.ndarray) -> dict[str, float]:
    """Score (3, K) pixel counts: correct, predicted and true. Absent classes are left out."""
    correct, predicted, true = areas
    union = predicted + true - correct
    return dict(
        aAcc=100 * correct.sum() / true.sum(),
        mAcc=100 * np.mean(correct[true > 0] / true[true > 0]),
        mIoU=100 * np.mean(correct[union > 0] / union[union > 0]),
    )


def is_void(label: Tensor, classes: int, ignore_index: int) -> Tensor:
    return (label == ignore_index) | ((label == VOID) & (classes <= VOID))


def confusion_matrix(predicted: Tensor, label: Tensor, classes: int, ignore_index: int) -> Tensor:
    """Count the labelled pixels (K, K) by their true and their predicted class."""
    rows = torch.where(is_void(label, classes, ignore_index), classes, label).long()
    pairs = (rows * classes + predicted.long()).flatten()
    counts = pairs.bincount(minlength=(classes + 1) * classes)[: classes * classes]
    return counts.view(classes, classes).cpu().double()


@METRICS.register_module()
class StageIoUMetric(IoUMetric):
    """``IoUMetric``, plus ``s1.aAcc`` and so on if the segmentor reports its stages.

    Args:
        areas_file: Where to save each image's (I, S, 3, K) pixel counts, for bootstrap intervals.
        options: ``IoUMetric``'s. They apply to the stages too.
    """

    def __init__(self, areas_file: str | None = None, **options: Any) -> None:
        options.pop('keep_results', None)  # mmseg's test.py sets it, and nothing reads it
        refuse_unknown('StageIoUMetric', options, {'areas_file', *parameter_names(IoUMetric)})
        super().__init__(**options)
        self.areas_file = areas_file
        names = [self.metrics] if isinstance(self.metrics, str) else self.metrics
        refuse_unknown('iou_metrics', names, ('mIoU', 'mDice', 'mFscore'))
        if self.format_only and (areas_file or not self.output_dir):
            raise InputError(
                'format_only writes masks and reads no labels. Give it an output_dir, and no '
                'areas_file.'
            )

    @staticmethod
    def intersect_and_union(
        pred_label: Tensor, label: Tensor, num_classes: int, ignore_index: int
    ) -> tuple[Tensor, ...]:
        """Count in integers with one pass; the host's fp32 totals lose pixels past 2**24."""
        confusion = confusion_matrix(pred_label, label, num_classes, ignore_index)
        correct, predicted, true = confusion.diag(), confusion.sum(0), confusion.sum(1)
        return correct, predicted + true - correct, predicted, true

    def process(self, data_batch: dict, data_samples: Sequence[dict]) -> None:
        classes = len(self.dataset_meta['classes'])
        for sample in data_samples:
            if sample['pred_sem_seg']['data'].max() >= classes:
                raise InputError(f'The model predicts more than the {classes} classes of the data.')
            if not self.format_only:
                self._check_labels(sample, classes)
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

    def _check_labels(self, sample: dict, classes: int) -> None:
        label, predicted = sample['gt_sem_seg']['data'], sample['pred_sem_seg']['data']
        source = sample.get('seg_map_path', 'A mask')
        if label.shape != predicted.shape:
            raise InputError(
                f'{source} is {tuple(label.shape[1:])}, but the prediction is '
                f'{tuple(predicted.shape[1:])}. In a test pipeline, LoadAnnotations follows Resize.'
            )
        strays = label[(label >= classes) & (label != VOID) & (label != self.ignore_index)]
        if len(strays):
            raise InputError(
                f'{source} holds the label {strays[0]}, but the data has {classes} classes.'
            )

    def compute_metrics(self, results: list[Tensor]) -> dict[str, float]:
        if self.format_only:
            return super().compute_metrics(results)
        areas = torch.stack(results)  # (I, S, 4, K): correct, union, predicted and true
        if self.areas_file:
            Path(self.areas_file).parent.mkdir(parents=True, exist_ok=True)
            np.save(self.areas_file, areas[:, :, [0, 2, 3]].numpy())
        final, *stages = areas.sum(0)
        if not final[3].any():
            return leave_out('every score', f'all pixels of the {len(areas)} images are void')
        with warnings.catch_warnings(action='ignore', category=RuntimeWarning):  # means of NaNs
            scores = super().compute_metrics([tuple(final)])
            for number, totals in enumerate(stages, start=1):
                scores |= {f's{number}.{name}': mean for name, mean in self._means(totals).items()}
        if undefined := [name for name, score in scores.items() if np.isnan(score)]:
            leave_out(', '.join(undefined), 'no pixel is right, so it is 0 / 0 for every class')
        return {name: float(score) for name, score in scores.items() if name not in undefined}

    def _means(self, totals: Tensor) -> dict[str, float]:
        """Score (4, K) pixel counts as the host does, without logging its table."""
        by_class = self.total_area_to_metrics(*totals, self.metrics, self.nan_to_num, self.beta)
        return {
            name if name == 'aAcc' else f'm{name}': np.round(100 * np.nanmean(values), 2)
            for name, values in by_class.items()
        }


class ReweightedAreas:
    """The scores of pixel counts (I, 3, K), under any weighting of the images."""

    def __init__(self, areas: np.ndarray, path: Path) -> None:
        self.path, self.areas, self.truth = path, areas, areas[:, 2]

    @classmethod
    def of_areas_file(cls, path: Path) -> Self:
        try:
            areas = np.asarray(np.load(path))
        except (ValueError, EOFError) as error:
            raise InputError(f'{path} is truncated, or no areas_file of a test.') from error
        if areas.ndim != 4 or areas.shape[2] != 3:
            raise InputError(f'{path} has the shape {areas.shape}, so it is no areas_file.')
        return cls(areas[:, 0], path)

    def scores(self, weights: np.ndarray) -> dict[str, float]:
        """Count each image as many times as ``weights`` (I,) says."""
        if not (weights @ self.truth).any():
            labelled = f'{self.truth.any(1).sum()} of its {len(weights)} images'
            raise InputError(f'{self.path} is too small to resample: {labelled} have labels.')
        return scores_from_areas(np.tensordot(weights, self.areas, 1))
