"""Masks that say which cells of a map lie on the image, made from geometry and never from labels.

An extent is the fraction of the padded height and width that an image fills, from the top left.
If it starts elsewhere, two more fractions give the rows above it and the columns to its left.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

Extent = tuple[float, float] | tuple[float, float, float, float]


class PaddedImages(NamedTuple):
    """A batch (N, 3, H, W) with each image's extent. No extents means no padding."""

    pixels: Tensor
    extents: Sequence[Extent] = ()


def valid_cells(extents: Sequence[Extent], maps: Tensor) -> Tensor | None:
    """Return (N, H, W), True where a cell's centre is on the image; None if nothing is padded."""
    if all(extent == (1, 1) for extent in extents):
        return None
    height, width = maps.shape[2:]
    fractions = torch.tensor([(*extent, 0, 0)[:4] for extent in extents])
    sizes, starts = (fractions * torch.tensor([height, width] * 2)).chunk(2, dim=1)
    first = (starts - 0.5).ceil()
    last = torch.maximum(starts + sizes - 0.5, first)  # the first cell always counts
    top, left, bottom, right = torch.cat([first, last], dim=1).to(maps.device, non_blocking=True).T
    rows, columns = _between(top, bottom, height), _between(left, right, width)
    return rows[:, :, None] & columns[:, None, :]


def _between(first: Tensor, last: Tensor, length: int) -> Tensor:
    cells = torch.arange(length, device=first.device)
    return (first[:, None] <= cells) & (cells <= last[:, None])


def pyramid_cells(mask: Tensor, levels: Sequence[int]) -> Iterator[Tensor]:
    """Split each image's valid rectangle (N, H, W) into an L x L grid for each level L."""
    rows, columns = mask.any(2), mask.any(1)
    for level in levels:
        row_bands, column_bands = (
            (line.cumsum(1) - 1) * level // line.sum(1, keepdim=True).clamp(min=1)
            for line in (rows, columns)
        )
        cells = row_bands[:, :, None] * level + column_bands[:, None, :]
        for cell in range(level * level):
            yield mask & (cells == cell)
