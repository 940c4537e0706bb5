"""Measure what a set of masks is like.

Shapes: K classes.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.prepared import VOID, Prepared
from histnet_mm.recipes.common import spread

MEASURED_MASKS = 200
MOST_LEANING = 0.15
"""From overhead, the classes prefer one half of an image to the other by less than this."""


class MaskFacts(NamedTuple):
    short_side: float
    long_side: float
    shares: np.ndarray
    """Each class's share of the labelled pixels, (K,)."""
    thickness: float
    """How many pixels across the thinner classes are."""
    is_overhead: bool
    """Whether any class may be anywhere, as from the air or a microscope. A photo has an up, or
    its subject in the middle."""


def measure(data: Prepared) -> MaskFacts:
    count, sides = len(data.info['classes']), []
    areas, upper, middle, edges = np.zeros((4, count))

    def tally(labels: np.ndarray) -> np.ndarray:
        return np.bincount(labels.ravel(), minlength=VOID + 1)[:count]

    for _, name in spread(data.annotations('train', 'masks'), MEASURED_MASKS):
        with Image.open(data.root / 'masks' / name) as file:
            mask = np.asarray(file)
        sides.append(sorted(mask.shape))
        rows, columns = (round(side * (1 - 0.5**0.5) / 2) for side in mask.shape)
        areas += tally(mask)
        upper += tally(mask[: len(mask) // 2])
        middle += tally(mask[rows : len(mask) - rows, columns : mask.shape[1] - columns])
        for before, after in ((mask[:-1], mask[1:]), (mask[:, :-1], mask[:, 1:])):
            differs = before != after
            edges += tally(before[differs]) + tally(after[differs])
    short_side, long_side = np.median(sides, axis=0)
    # A strip's area is its width times half its outline.
    widths = [2 * area / edge for area, edge in zip(areas, edges, strict=True) if edge]
    # Both parts are half of an image.
    leanings = np.abs(2 * np.stack([upper, middle])[:, areas > 0] / areas[areas > 0] - 1)
    return MaskFacts(
        short_side,
        long_side,
        shares=areas / max(areas.sum(), 1),
        thickness=float(np.quantile(widths or [short_side], 0.2)),
        is_overhead=bool(leanings.size and leanings.mean(1).max() < MOST_LEANING),
    )
