"""Count and translate a mask's pixels without sorting them, which would take most of the time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.classes import Color
from histnet_mm.data.faults import Fault
from histnet_mm.data.images import Picture, turned

MOST_COLORS = 4096


class Indexed(NamedTuple):
    indices: np.ndarray
    palette: dict[int, Color]
    counts: dict[int, int]
    """The pixels of each index that occurs."""


def value_counts(values: np.ndarray) -> dict[Any, int]:
    if values.dtype == np.uint8:
        histogram = Image.fromarray(values).histogram()
        return {value: count for value, count in enumerate(histogram) if count}
    present, counts = np.unique(values, return_counts=True)
    return dict(zip(present.tolist(), counts.tolist(), strict=True))


def indexed(picture: Picture, path: Path) -> Indexed:
    """Return a palette mask's own indices, or number the colours of an RGB mask."""
    image = picture.content
    assert isinstance(image, Image.Image)
    if image.mode == 'P':
        indices = picture.pixels(mode=None)
        counts = value_counts(indices)
        flat = [*(image.getpalette() or ()), *[0] * 768]
        palette = {i: (flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]) for i in range(256)}
        return Indexed(indices, palette, counts)
    image = image if image.mode == 'RGB' else image.convert('RGB')
    found: Any = image.getcolors(MOST_COLORS)
    if found is None:
        raise Fault(
            'Masks with too many colours',
            f'{path} has over {MOST_COLORS:,} colours',
            'Export masks as PNG, without anti-aliasing.',
        )
    colors = {int.from_bytes(bytes(color), 'little'): color for _, color in found}
    counts = {code: count for code, (count, _) in zip(colors, found, strict=True)}
    codes = np.frombuffer(image.tobytes('raw', 'RGBX'), '<u4').reshape(image.height, image.width)
    return Indexed(turned(codes & np.uint32(0xFFFFFF), picture.turn), colors, counts)


def looked_up(values: np.ndarray, labels: Mapping[Any, Any]) -> np.ndarray:
    """Replace each of the (H, W) values by its 8-bit label."""
    if values.dtype == np.uint8:
        return np.asarray(Image.fromarray(values).point([labels.get(v, 0) for v in range(256)]))
    # Masks are mostly long runs of one value, so look up each run once.
    flat, keys = values.ravel(), sorted(labels)
    starts = np.flatnonzero(np.concatenate([[True], flat[1:] != flat[:-1]]))
    runs = np.array([labels[key] for key in keys], np.uint8)[np.searchsorted(keys, flat[starts])]
    return runs.repeat(np.diff(starts, append=flat.size)).reshape(values.shape)
