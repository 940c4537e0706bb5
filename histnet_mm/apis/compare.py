"""``histnet-mm compare``: a model's gain over its control, with a paired bootstrap interval.

Shapes: I images, K classes, S seeds, M metrics.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from histnet_mm.errors import InputError
from histnet_mm.tasks.interface import ScoredImages
from histnet_mm.tasks.report_folder import ReportFolder
from histnet_mm.tasks.table import task_named
from histnet_mm.tasks.training_record import TrainingRecord, appended_record, check_equal

WRITTEN_BY = {'.pkl': 'det', '.pickle': 'det'}


class Gain(NamedTuple):
    """Both sides' means over the seeds, and the 95% interval of their difference."""

    model: float
    control: float
    low: float
    high: float

    def __str__(self) -> str:
        difference = f'{self.model - self.control:+.2f} [{self.low:+.2f}, {self.high:+.2f}]'
        return f'{self.model:.2f} against {self.control:.2f}, {difference}'


class _Tested(NamedTuple):
    path: Path
    images: ScoredImages
    training: TrainingRecord | None
    split: str | None = None


def _read(path: Path, data: str) -> _Tested:
    if path.is_dir():
        arrays, about = ReportFolder(path).read_per_image()
        images = task_named(about['task']).read_reported(arrays, path)
        return _Tested(path, images, about['training'], about['split'])
    if not path.is_file():
        raise InputError(f'{path}: no such file or folder.')
    images = task_named(WRITTEN_BY.get(path.suffix, 'seg')).read_scored(path, data)
    return _Tested(path, images, appended_record(path))


def _check_alike(tests: list[_Tested]) -> None:
    """Refuse what cannot be compared, and say what is not known."""
    first, evenly = tests[0], np.ones(len(tests[0].images.truth))
    for other in tests[1:]:
        if not np.array_equal(other.images.truth, first.images.truth):
            raise InputError(f'{other.path} and {first.path} are not of the same images.')
        if other.images.scores(evenly).keys() != first.images.scores(evenly).keys():
            raise InputError(
                f'{other.path} and {first.path} are scored by different rules. Give only folders, '
                'or only files.'
            )
    for model, control in zip(tests[::2], tests[1::2], strict=True):
        if model.training and control.training:
            check_equal((model.path, control.path), (model.training, control.training))
    warn = logging.getLogger(__name__).warning
    if unknown := [str(each.path) for each in tests if not each.training]:
        warn(f'Equal training cannot be checked: there is no record of it in {", ".join(unknown)}.')
    for split in sorted({each.split or 'test' for each in tests} - {'test'}):
        warn(f'This gain is on {split} images, not on a test set.')


def gains(
    files: Sequence[str | Path], data: str = 'voc2007', resamples: int = 1000
) -> dict[str, Gain]:
    """Compare a model and its control for each seed. A resample draws images and seeds anew.

    A pair that differs in its training steps, batch size or data is refused.

    Args:
        files: Pairs of folders that hold a report, or of a test's ``.npy`` or ``.pkl`` files.
        data: The prepared data set that ``.pkl`` files are of.
    """
    if not files or len(files) % 2:
        raise InputError('A model has no control. Give the runs or files in pairs.')
    if resamples < 40:
        raise InputError(f'A 95% interval needs at least 40 resamples, not {resamples}.')
    tests = [_read(Path(file), data) for file in files]
    _check_alike(tests)
    runs = [each.images for each in tests]

    def scores(weights: np.ndarray) -> np.ndarray:
        """Return the models' and the controls' scores, (2, S, M)."""
        table = np.array([[*run.scores(weights).values()] for run in runs])
        return np.stack([table[::2], table[1::2]])

    rng, images, seeds = np.random.default_rng(0), len(runs[0].truth), len(runs) // 2
    draws = (rng.multinomial(n, np.full(n, 1 / n), resamples) for n in (images, seeds))
    resampled = [
        seed_weights @ np.subtract(*scores(image_weights)) / seeds
        for image_weights, seed_weights in zip(*draws, strict=True)
    ]
    columns = *scores(np.ones(images)).mean(1), *np.percentile(resampled, [2.5, 97.5], axis=0)
    return dict(zip(runs[0].scores(np.ones(images)), map(Gain, *columns), strict=True))
