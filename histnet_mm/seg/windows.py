"""Sliding windows that know where they lie.

Shapes: N images, L logits, H x W the padded image.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple

import torch.nn.functional as F
from torch import Tensor

from histnet_mm.context.geometry import Extent, PaddedImages
from histnet_mm.errors import InputError


class Window(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    def crop(self, maps: Tensor) -> Tensor:
        return maps[..., self.top : self.top + self.height, self.left : self.left + self.width]

    def extent(self, image: Sequence[int]) -> Extent:
        """Return the part of this window that an image of the given size fills."""
        rows, columns = (image[0] - self.top) / self.height, (image[1] - self.left) / self.width
        return min(rows, 1), min(columns, 1)

    def images(self, batch: Tensor, sizes: Sequence[Sequence[int]]) -> PaddedImages:
        """Crop a padded batch whose images have the given sizes."""
        return PaddedImages(self.crop(batch), [self.extent(size) for size in sizes])

    def scaled(self, rows: float, columns: float) -> 'Window':
        top, left = round(self.top * rows), round(self.left * columns)
        bottom = round((self.top + self.height) * rows)
        return Window(top, left, bottom - top, round((self.left + self.width) * columns) - left)


def check_windows(crop: Any, stride: Any) -> None:
    """Refuse windows that would leave pixels unseen."""
    are_pairs = all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in (crop, stride))
    if not (are_pairs and all(0 < step <= side for step, side in zip(stride, crop, strict=True))):
        raise InputError(
            f'test_cfg has crop_size={crop} and stride={stride}. Slide mode needs two pairs of '
            'pixels, with a stride no larger than the crop.'
        )


def sliding_windows(
    size: Sequence[int], crop: Sequence[int], stride: Sequence[int]
) -> list[Window]:
    """Return mmseg's windows: a regular grid whose last row and column are flush with the edge."""
    height, width = min(crop[0], size[0]), min(crop[1], size[1])
    tops = [*range(0, size[0] - height, stride[0]), size[0] - height]
    lefts = [*range(0, size[1] - width, stride[1]), size[1] - width]
    return [Window(top, left, height, width) for top, left in product(tops, lefts)]


def stitch(windows: Sequence[Window], pieces: Iterable[Tensor], align_corners: bool) -> Tensor:
    """Resize each piece (N, C, h, w) to its window and average them where they overlap."""
    size = windows[-1].top + windows[-1].height, windows[-1].left + windows[-1].width
    for index, (window, piece) in enumerate(zip(windows, pieces, strict=True)):
        piece = F.interpolate(
            piece.float(), window[2:], mode='bilinear', align_corners=align_corners
        )
        if index == 0:
            total, count = piece.new_zeros(*piece.shape[:2], *size), piece.new_zeros(size)
        window.crop(total).add_(piece)
        window.crop(count).add_(1)
    return total / count
