"""Check boxes, polygons and run-length masks against their image, and paint them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from histnet_mm.data.classes import is_background, is_ignored
from histnet_mm.data.faults import Fault
from histnet_mm.data.images import MAX_PIXELS
from histnet_mm.data.labels import Corners, Labels, Polygons, Shape
from histnet_mm.data.prepared import VOID
from histnet_mm.data.text import name_key, quoted

Size = tuple[int, int]


def placed(shape: Shape, labels: Labels, size: Size) -> Shape:
    """Return a shape in pixels, with its box. Tools let a box overhang the image: clip it."""
    width, height = size
    corners, outline = shape.corners, shape.outline
    if labels.relative and corners:
        corners = corners[0] * width, corners[1] * height, corners[2] * width, corners[3] * height
    if isinstance(outline, dict):
        if not (outline := _compressed(outline, size)):
            cause = f"has run lengths that do not fill its image's {width} x {height} pixels"
            raise _fault('Damaged run-length masks', shape, labels, cause)
        x, y, wide, high = coco_mask.toBbox(outline).tolist()
        corners = corners or (x, y, x + wide, y + high)
    elif outline:
        if labels.relative:
            outline = [(np.reshape(part, (-1, 2)) * size).ravel().tolist() for part in outline]
        bounds = _bounds(outline)
        if min(bounds) < -2 * max(size) or max(bounds) > 3 * max(size):
            raise _fault('Stray polygons', shape, labels, 'has a point far outside the image')
        corners = corners or bounds
    left, top, right, bottom = corners or (0, 0, 0, 0)
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if right <= left or bottom <= top:
        raise _fault('Empty boxes', shape, labels, 'is empty, inverted or outside the image')
    return replace(shape, corners=(left, top, right, bottom), outline=outline, spelled=None)


def _fault(heading: str, shape: Shape, labels: Labels, cause: str) -> Fault:
    spelled = shape.spelled if isinstance(shape.spelled, str) else quoted(shape.spelled)
    detail = f'{labels.source}: the {shape.name!r} at {spelled} in {labels.image.name} {cause}'
    return Fault(heading, detail, 'Correct or remove such objects.')


def _bounds(polygons: Polygons) -> Corners:
    xs = [x for polygon in polygons for x in polygon[::2]]
    ys = [y for polygon in polygons for y in polygon[1::2]]
    return min(xs), min(ys), max(xs), max(ys)


def _compressed(runs: dict[str, Any], size: Size) -> dict[str, Any] | None:
    """Return sound run lengths in COCO's text form. pycocotools fills short ones with garbage."""
    width, height = size
    counts = runs.get('counts')
    if runs.get('size') != [height, width]:
        return None
    try:
        if isinstance(counts, list):
            whole = min(counts) >= 0 and sum(map(int, counts)) == width * height
            return _as_json(coco_mask.frPyObjects(runs, height, width)) if whole else None
        again = encode_mask(coco_mask.decode(runs))
    except (ValueError, TypeError, KeyError, OverflowError):
        return None
    return again if again['counts'] == counts else None


def _as_json(runs: dict[str, Any]) -> dict[str, Any]:
    return dict(size=[int(side) for side in runs['size']], counts=runs['counts'].decode())


def encode_mask(inside: np.ndarray) -> dict[str, Any]:
    """Return an (H, W) array of zeros and ones as an outline."""
    return _as_json(coco_mask.encode(np.asfortranarray(inside, np.uint8)))


def encode_patch(patch: np.ndarray, left: float, top: float, size: Size) -> dict[str, Any]:
    """Return the outline of a mask that covers only a part of its image."""
    if min(size) < 0 or math.prod(size) > MAX_PIXELS or max(abs(left), abs(top)) > MAX_PIXELS:
        return dict(size=None)  # which fits no image
    rows, columns = np.add(np.nonzero(patch), [[int(top)], [int(left)]])
    within = (rows >= 0) & (rows < size[1]) & (columns >= 0) & (columns < size[0])
    inside = np.zeros(size[::-1], np.uint8, order='F')
    inside[rows[within], columns[within]] = 1
    return encode_mask(inside)


def ellipse(x: float, y: float, x_radius: float, y_radius: float) -> list[float]:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    points = np.stack([x + x_radius * np.cos(angles), y + y_radius * np.sin(angles)], axis=1)
    return points.ravel().round(3).tolist()


class Painter:
    """Paint shapes into a mask in their file's order, so that later ones cover earlier ones."""

    def __init__(self, objects: Sequence[str]) -> None:
        self.classes = ['background', *(name for name in objects if not is_background(name))]
        self.labels = {name_key(name): label for label, name in enumerate(self.classes)}

    def __call__(self, shapes: Sequence[Shape], size: Size) -> np.ndarray:
        mask = np.zeros(size[::-1], np.uint8)
        # An object with a box alone is somewhere in that box, so none of it is known background.
        for shape in sorted(shapes, key=lambda shape: bool(shape.outline or shape.solid)):
            known = (shape.outline or shape.solid) and not is_ignored(shape.name)
            label = self.labels.get(name_key(shape.name), 0) if known else VOID
            if isinstance(shape.outline, dict):
                mask[coco_mask.decode(shape.outline).view(bool)] = label
            elif shape.outline:
                _fill(mask, shape.outline, label)
            elif shape.corners:
                left, top, right, bottom = map(round, shape.corners)
                mask[top:bottom, left:right] = label
        return mask


def _fill(mask: np.ndarray, polygons: Polygons, label: int) -> None:
    """Draw only the part of the mask that the polygons span, which is often a small one."""
    left, top, right, bottom = _bounds(polygons)
    left, top = max(math.floor(left), 0), max(math.floor(top), 0)
    window = mask[top : max(math.ceil(bottom) + 1, 0), left : max(math.ceil(right) + 1, 0)]
    if window.size:
        moved = [(np.reshape(part, (-1, 2)) - (left, top)).ravel().tolist() for part in polygons]
        runs = coco_mask.merge(coco_mask.frPyObjects(moved, *window.shape))
        window[coco_mask.decode(runs).view(bool)] = label
