"""Training crops for detection."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np
import torch
from mmdet.registry import TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes

from histnet_mm.tasks.transforms import View, random_view

LEAST_SHOWN = 0.3
"""An object that shows less of its box than this is ignored."""


@TRANSFORMS.register_module()
class ZoomMosaic:
    """Fill a crop with a zoomed view of the image, or with four of it and three recent images.

    Args:
        crop_size: The height and width.
        zoom: The range of the scale.
        prob: The chance of four views.
    """

    def __init__(
        self, crop_size: Sequence[int], zoom: Sequence[float] = (0.7, 1.4), prob: float = 0.5
    ) -> None:
        self.crop_size, self.zoom, self.prob = crop_size, zoom, prob
        self.recent: deque[dict] = deque(maxlen=32)

    def __call__(self, results: dict) -> dict:
        self.recent.append(dict(results))
        cuts = [[0, side] for side in self.crop_size]
        if np.random.rand() < self.prob:
            cuts = [[0, int(side * np.random.uniform(0.3, 0.7)), side] for side in self.crop_size]
        canvas = np.full((*self.crop_size, 3), 114, np.uint8)
        source, objects = results, []
        for (top, bottom), (left, right) in product(*map(pairwise, cuts)):
            view = self._view_with_objects(source, (bottom - top, right - left))
            canvas[top : top + view.size[1], left : left + view.size[0]] = view.of(source['img'])
            objects.append(_objects_in(source, view, left, top))
            source = self.recent[np.random.randint(len(self.recent))]
        boxes, labels, ignored = map(np.concatenate, zip(*objects, strict=True))
        return results | dict(
            img=canvas,
            img_shape=canvas.shape[:2],
            gt_bboxes=HorizontalBoxes(torch.from_numpy(boxes).float()),
            gt_bboxes_labels=labels,
            gt_ignore_flags=ignored,
        )

    def _view_with_objects(self, source: dict, size: tuple[int, int]) -> View:
        """Try a few views: where objects are sparse, most would show only background."""
        for _ in range(4):
            view = random_view(source['img'].shape, size, self.zoom)
            if not _objects_in(source, view, 0, 0)[2].all():
                break
        return view


def _objects_in(source: dict, view: View, left: int, top: int) -> tuple[np.ndarray, ...]:
    """Return the boxes that a view shows, placed at a corner, with labels and ignore flags."""
    start = np.array([view.columns.start, view.rows.start])
    window = np.array([view.columns.stop, view.rows.stop]) - start
    corners = (source['gt_bboxes'].numpy().reshape(-1, 2, 2) - start) * view.size / window
    shown = corners.clip(0, view.size)
    whole_sides, sides = (pair[:, 1] - pair[:, 0] for pair in (corners, shown))
    kept = (sides >= 2).all(1)
    ignored = source['gt_ignore_flags'] | (sides.prod(1) < LEAST_SHOWN * whole_sides.prod(1))
    boxes = (shown + np.array([left, top])).reshape(-1, 4)
    return boxes[kept], source['gt_bboxes_labels'][kept], ignored[kept]
