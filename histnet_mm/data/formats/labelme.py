"""LabelMe's JSON: one file of shapes for each image, which it may also hold."""

import base64
import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.labels import Labels, Polygons, Shape, class_name
from histnet_mm.data.layout.index import missing_image
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.report import Report
from histnet_mm.data.shapes import Size, ellipse, encode_patch
from histnet_mm.data.text import name_key, number, quoted, stated_size

TITLE = 'LabelMe JSON'
EVERY_IMAGE = False
NO_AREA = ('point', 'points', 'line', 'linestrip')


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    for path, content in layout.json_files('shapes'):
        image = None
        with report.catching():
            image = _image(path, content, layout)
        with report.catching(image):
            if image:
                size = stated_size(content.get('imageWidth'), content.get('imageHeight'), path)
                shapes = _shapes(content['shapes'], path, image, size, report)
                labels = Labels(image, path, shapes=shapes, size=size)
                labels.classes = layout.class_files.objects(path)
                labels.split = layout.tree.place(path).split
                yield labels


def _fault(path: Path, cause: str) -> Fault:
    return Fault(
        "Entries that break LabelMe's format", f'{path}: {cause}', 'Draw or save them again.'
    )


def _decoded(text: Any, path: Path) -> bytes:
    try:
        return base64.b64decode(text)
    except (ValueError, TypeError) as error:
        raise _fault(path, f'{quoted(text)} is no picture in base64') from error


def _image(path: Path, content: dict, layout: Layout) -> Path:
    """Trust the file's own name first, because renaming a pair leaves ``imagePath`` as it was."""
    name = str(content.get('imagePath') or path.stem)
    if image := layout.images.partner(path) or layout.images.get(name, path):
        return image
    if not content.get('imageData'):
        raise missing_image(name, path)
    return layout.add_image(_decoded(content['imageData'], path), beside=path)


def _shapes(items: Any, path: Path, image: Path, size: Size | None, report: Report) -> list[Shape]:
    """Shapes of one label and ``group_id`` are parts of one object."""
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise _fault(path, f'"shapes" is {quoted(items)}, not a list of objects')
    shapes: list[Shape] = []
    groups: dict[tuple[str, str], Polygons] = {}
    for place, item in enumerate(items):
        if _kind(item) in NO_AREA:
            report.warn(
                'points and lines enclose nothing, so these are left out', [f'{path} #{place + 1}']
            )
            continue
        with report.catching(image):
            shape, group = _shape(item, path, size), item.get('group_id')
            if group in (None, '') or not isinstance(shape.outline, list):
                shapes.append(shape)
            elif (key := (name_key(shape.name), str(group))) in groups:
                groups[key] += shape.outline
            else:
                groups[key] = shape.outline
                shapes.append(shape)
    return shapes


def _kind(item: dict) -> str:
    return name_key(str(item.get('shape_type') or 'polygon'))


def _shape(item: dict, path: Path, size: Size | None) -> Shape:
    name, points = class_name(item.get('label'), path), item.get('points')
    kind = _kind(item)
    if not isinstance(points, list) or any(not isinstance(p, list) or len(p) != 2 for p in points):
        raise _fault(path, f'the points of {name!r} are {quoted(points)}, not pairs of x and y')
    flat = [number(value, f'a point of {name!r}', path) for point in points for value in point]
    xs, ys = flat[::2], flat[1::2]
    if kind == 'rectangle' and len(points) in (2, 4):
        return Shape(name, (min(xs), min(ys), max(xs), max(ys)), solid=True, spelled=points)
    if kind == 'circle' and len(points) == 2:
        radius = math.dist(flat[:2], flat[2:])
        return Shape(name, outline=[ellipse(xs[0], ys[0], radius, radius)], spelled=points)
    if kind == 'mask' and len(points) == 2 and size:
        patch = _patch(item.get('mask'), path)
        return Shape(name, outline=encode_patch(patch, min(xs), min(ys), size), spelled=points)
    if kind in ('polygon', 'rotation', 'oriented_rectangle') and len(points) >= 3:
        return Shape(name, outline=[flat], spelled=points)
    raise _fault(
        path, f'the {quoted(kind)} of {name!r} at {quoted(points)} is no shape with an area'
    )


def _patch(text: Any, path: Path) -> np.ndarray:
    try:
        return np.asarray(Image.open(io.BytesIO(_decoded(text, path))).convert('L'))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise _fault(path, f'the mask {quoted(text)} is no picture') from error
