"""``histnet-mm compare``: a model's gain over its control, with a paired bootstrap interval.

Shapes: I images, K classes, S seeds, M metrics.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from histnet_mm.errors import InputError
from histnet_mm.tasks.interface import ScoredImages
from histnet_mm.tasks.table import task_named

WRITTEN_BY = {'.pkl': 'det', '.pickle': 'det'}


class Gain(NamedTuple):
    """Both sides' means over the seeds, and the 95% interval of their difference."""

    model: float
    control: float
    low: float
    high: float


def _read(path: Path, data: str) -> ScoredImages:
    if not path.is_file():
        raise InputError(f'{path}: no such file.')
    return task_named(WRITTEN_BY.get(path.suffix, 'seg')).read_scored(path, data)


def gains(
    files: Sequence[str | Path], data: str = 'voc2007', resamples: int = 1000
) -> dict[str, Gain]:
    """Compare one pair of files for each seed. A resample draws both images and seeds anew."""
    if len(files) % 2:
        raise InputError(f'{files[-1]} has no control. Give the files in pairs.')
    if resamples < 40:
        raise InputError(f'A 95% interval needs at least 40 resamples, not {resamples}.')
    runs = [_read(Path(file), data) for file in files]
    for file, run in zip(files, runs, strict=True):
        if not np.array_equal(run.truth, runs[0].truth):
            raise InputError(f'{file} and {files[0]} are not of the same images.')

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
