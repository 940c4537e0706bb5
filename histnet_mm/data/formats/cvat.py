"""CVAT's own XML for images: one file with boxes, polygons, ellipses and masks."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.images import MAX_PIXELS
from histnet_mm.data.labels import Labels, Shape, class_name
from histnet_mm.data.layout.words import read_name
from histnet_mm.data.report import Report
from histnet_mm.data.shapes import Size, ellipse, encode_patch
from histnet_mm.data.text import number, quoted, read_xml, stated_size

TITLE = 'CVAT XML'
EVERY_IMAGE = False


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    for path in layout.tree.with_suffix('.xml'):
        if not path.name.lower().startswith('annotations') or layout.images.has(path.stem):
            continue
        with report.catching():
            root = read_xml(path)
            names = [
                class_name(name.text, path) for name in root.iterfind('meta//labels/label/name')
            ]
            given = layout.class_files.given
            for entry in root.iterfind('image'):
                with report.catching():
                    image = layout.images.find(entry.get('name', ''), path)
                    labels = _labels(entry, image, path, report)
                    labels.classes = given.objects if given and not layout.masks else names
                    yield labels


def _labels(entry: Element, image: Path, path: Path, report: Report) -> Labels:
    size = stated_size(entry.get('width'), entry.get('height'), path)
    layers = []
    for item in entry:
        if item.tag not in ('box', 'polygon', 'ellipse', 'mask'):
            report.warn(f'each <{item.tag}> is left out, as it encloses nothing')
            continue
        with report.catching(image):
            where = f'{path}, {image.name}'
            layers.append(
                (number(item.get('z_order', 0), 'z_order', where), _shape(item, where, size))
            )
    shapes = [shape for _, shape in sorted(layers, key=lambda layer: layer[0])]
    return Labels(
        image, path, shapes=shapes, size=size, split=read_name(entry.get('subset', '')).split
    )


def _shape(item: Element, where: str, size: Size | None) -> Shape:
    def numbers(*keys: str) -> list[float]:
        return [number(item.get(key), key, where) for key in keys]

    def series(key: str) -> list[float]:
        return [number(word, key, where) for word in re.split('[,;]', item.get(key, ''))]

    shape = Shape(class_name(item.get('label'), where), spelled=quoted(item.attrib))
    degrees = number(item.get('rotation', 0), 'rotation', where)
    if item.tag == 'box':
        left, top, right, bottom = numbers('xtl', 'ytl', 'xbr', 'ybr')
        if degrees:
            shape.outline = [
                _rotated([left, top, right, top, right, bottom, left, bottom], degrees)
            ]
        else:
            shape.corners, shape.solid = (left, top, right, bottom), True
        shape.spelled = ', '.join(f'{key} {item.get(key)}' for key in ('xtl', 'ytl', 'xbr', 'ybr'))
    elif item.tag == 'ellipse':
        shape.outline = [_rotated(ellipse(*numbers('cx', 'cy', 'rx', 'ry')), degrees)]
    elif item.tag == 'polygon' and len(points := series('points')) >= 6 and len(points) % 2 == 0:
        shape.outline = [points]
    elif item.tag == 'mask' and size:
        left, top, width, height = numbers('left', 'top', 'width', 'height')
        runs = series('rle')
        if (
            min(*runs, width - 1) >= 0
            and sum(map(int, runs)) == int(width) * int(height) <= MAX_PIXELS
        ):
            patch = (np.arange(len(runs)) % 2 == 1).repeat(np.array(runs, int))
            shape.outline = encode_patch(patch.reshape(-1, int(width)), left, top, size)
    if not (shape.corners or shape.outline):
        detail = f'{where}: the <{item.tag}> {shape.spelled} is incomplete'
        raise Fault("Entries that break CVAT's format", detail, 'Draw or export them again.')
    return shape


def _rotated(polygon: list[float], degrees: float) -> list[float]:
    """Turn clockwise about the centre."""
    points = np.reshape(polygon, (-1, 2))
    centre, angle = points.mean(axis=0), math.radians(degrees)
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return ((points - centre) @ turn + centre).ravel().round(3).tolist()
