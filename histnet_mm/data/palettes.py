"""Colours for classes that have none of their own."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from PIL import ImageColor
from scipy.spatial.distance import cdist

from histnet_mm.data.formats.voc import VOC_OBJECTS

FIRST_COLORS = '#202020 #2878dc #f58c14 #28a046 #9646c8 #fae132 #46d7e6 #dc2828 #faa0d2 #825028'
"""Each has a name of its own. The first is dark, since it is often the background's."""
WHITE = (255, 255, 255)
RGB_TO_XYZ = (0.434, 0.376, 0.190), (0.213, 0.715, 0.072), (0.018, 0.109, 0.873)


def default_palette(count: int) -> list[list[int]]:
    """Return colours that can be told apart: each later one is the farthest from all before it."""
    colors = [list(ImageColor.getrgb(code)) for code in FIRST_COLORS.split()]
    candidates = np.array([*product(range(15, 256, 20), repeat=3)])
    places = _cielab(candidates)
    nearest = cdist(places, _cielab(np.array([WHITE, *colors]))).min(1)  # white is for void
    while len(colors) < count:
        farthest = nearest.argmax()
        colors.append(candidates[farthest].tolist())
        nearest = np.minimum(nearest, np.linalg.norm(places - places[farthest], axis=1))
    return colors[:count]


def _cielab(colors: np.ndarray) -> np.ndarray:
    """Map RGB (N, 3) to roughly CIELAB, where distances are as the eye sees them."""
    xyz = (colors / 255) ** 2.2 @ np.transpose(RGB_TO_XYZ)
    x, y, z = np.where(xyz > 0.009, np.cbrt(xyz), 7.787 * xyz + 0.138).T
    return np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])


def voc_palette(count: int) -> list[list[int]]:
    """Return PASCAL VOC's colours: the bits of a label are dealt out to the three channels."""
    return [
        [
            sum((label >> 3 * bit + channel & 1) << 7 - bit for bit in range(3))
            for channel in range(3)
        ]
        for label in range(count)
    ]


def palette_for(classes: Sequence[str]) -> list[list[int]]:
    """Return VOC's colours for VOC's classes after a background, and ours for any others."""
    is_voc = list(classes[1:]) == VOC_OBJECTS
    return (voc_palette if is_voc else default_palette)(len(classes))


def palette_in(meta: Mapping) -> list:
    """Return a data set's or a checkpoint's own palette, if it has a colour for every class."""
    palette, classes = meta.get('palette'), meta['classes']
    is_whole = isinstance(palette, list | tuple) and len(palette) >= len(classes)
    return list(meta['palette'][: len(classes)]) if is_whole else palette_for(classes)
