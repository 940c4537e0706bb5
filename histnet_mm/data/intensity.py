"""Bring 16-bit, 32-bit and floating-point pixels into 8 bits.

A rule is ``{'low': ..., 'high': ...}``: that range is cut into 256 equal levels. A data set has
one rule, so that equal values look equal in all its images, in training and in inference.
"""

import logging
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from histnet_mm.errors import InputError

Intensity = Mapping[str, float]
WHOLE_16_BITS: Intensity = dict(low=0, high=65536)
"""The rule that gives ``value >> 8``, as the hosts' image loader does."""
ROWS_AT_A_TIME = 64
NO_DATA = 1e30
"""GIS tools mark missing pixels with the largest float, as others do with NaN."""


class Spread(NamedTuple):
    """An image's extremes, and the bulk of its values: all but a thousandth at either end."""

    least: float
    bulk_low: float
    bulk_high: float
    most: float


def spread_of(pixels: np.ndarray) -> Spread | None:
    """Return None for an image without one valid value."""
    values = pixels[_valid(pixels)] if pixels.dtype.kind == 'f' else pixels
    if not values.size:
        return None
    return Spread(*map(float, np.quantile(values, [0, 0.001, 0.999, 1], method='nearest')))


def fit_intensity(spreads: Iterable[Spread | None]) -> Intensity:
    """Span all values, except strays such as hot pixels that would leave the rest nearly flat."""
    known = [spread for spread in spreads if spread] or [Spread(0, 0, 0, 0)]
    low, high = min(s.least for s in known), max(s.most for s in known)
    bulk_low, bulk_high = min(s.bulk_low for s in known), max(s.bulk_high for s in known)
    if width := bulk_high - bulk_low:
        low, high = max(low, bulk_low - width), min(high, bulk_high + width)
    return dict(low=low, high=high if high > low else low + max(1, abs(low)))


def to_rgb(
    pixels: np.ndarray, intensity: Intensity | None = None, name: object = 'The image'
) -> np.ndarray:
    """Turn (H, W) or (H, W, 1 to 4) pixels of any type into (H, W, 3) uint8, as ``prepare`` does.

    Channels keep their order, an alpha channel is dropped, and 8-bit values are never changed.

    Args:
        intensity: A prepared set's ``info['intensity']``. Without it, values that fill a
            customary range (0-1, 0-255 or all 16 bits) are scaled by that range. Others are
            stretched over their own, with a warning.
        name: What messages call the image.
    """
    bands = pixels[..., None] if pixels.ndim == 2 else pixels
    if bands.ndim != 3 or bands.shape[2] > 4 or not bands.size or bands.dtype.kind not in 'buif':
        raise InputError(
            f'{name} is {pixels.dtype} of shape {pixels.shape}. Give numbers in the shape '
            '(height, width) or (height, width, 3).'
        )
    bands = bands[..., :3] if bands.shape[2] >= 3 else bands[..., :1]
    if bands.dtype == bool:
        bands = bands * np.uint8(255)
    if bands.dtype != np.uint8:
        bands = _scaled(bands, intensity or _own_intensity(bands, name))
    return np.ascontiguousarray(bands) if bands.shape[2] == 3 else bands.repeat(3, axis=2)


def _valid(pixels: np.ndarray) -> np.ndarray:
    return np.abs(pixels) < np.float64(NO_DATA)


def _scaled(pixels: np.ndarray, intensity: Intensity) -> np.ndarray:
    low, high = intensity['low'], intensity['high']
    scaled = np.empty(pixels.shape, np.uint8)
    for top in range(0, len(pixels), ROWS_AT_A_TIME):
        values = pixels[top : top + ROWS_AT_A_TIME].astype(np.float64)
        values[~_valid(values)] = low
        scaled[top : top + ROWS_AT_A_TIME] = ((values - low) * (256 / (high - low))).clip(0, 255)
    return scaled


def _own_intensity(pixels: np.ndarray, name: object) -> Intensity:
    spread = spread_of(pixels)
    is_16_bit = pixels.dtype.kind == 'u' and pixels.itemsize == 2
    tops = [1, 256] if pixels.dtype.kind == 'f' else [256, 65536] if is_16_bit else [256]
    for top in tops:
        if spread and spread.least >= 0 and top / 16 <= spread.most <= top:
            return dict(low=0, high=top)
    intensity = fit_intensity([spread])
    logging.getLogger(__name__).warning(
        f'{name} has {pixels.dtype.name} pixels, and no rule to scale them was given. Its own '
        f'range, {intensity["low"]:g} to {intensity["high"]:g}, was stretched over 8 bits. A model '
        'trained on a newly prepared set of such images carries the rule.'
    )
    return intensity
