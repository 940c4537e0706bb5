"""Boxes from any format, checked and written in COCO's."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from histnet_mm.data.text import name_key
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


@dataclass
class Box:
    name: str
    corners: tuple[float, float, float, float]
    """Left, top, right and bottom edges, with the image's corner at (0, 0)."""
    ignore: bool = False
    """VOC's difficult objects and COCO's crowds count neither as hits nor as misses."""
    extras: dict[str, Any] = field(default_factory=dict)
    """COCO's ``area`` and ``segmentation``, where known."""


@dataclass
class BoxedImage:
    path: Path
    source: Path
    size: tuple[int, int] | None
    boxes: list[Box]
    id: int | None = None


def number(value: Any, what: str, source: Path) -> float:
    """Read a finite number from JSON or from XML text."""
    try:
        if math.isfinite(result := float(value)):
            return result
    except (TypeError, ValueError):
        pass
    raise InputError(f'{source}: {what} is {value!r}. Write it as a plain number, such as 12.5.')


def flag(value: Any, what: str, source: Path) -> bool:
    word = '' if value is None else name_key(str(value))
    if word not in ('', '0', '0.0', 'false', 'no', 'unspecified', '1', '1.0', 'true', 'yes'):
        raise InputError(f'{source}: {what} is {value!r}. Write 0 or 1.')
    return word in ('1', '1.0', 'true', 'yes')


def stated_size(width: Any, height: Any, source: Path) -> tuple[int, int] | None:
    """Return an annotation's image size. Some tools leave it out or write zeros."""
    size = round(number(width or 0, 'width', source)), round(number(height or 0, 'height', source))
    return size if all(size) else None


def object_names(images: Iterable[BoxedImage]) -> list[str]:
    """Return the classes that occur, in lower case and in order, for want of a class list."""
    return sorted({name_key(box.name) for image in images for box in image.boxes})


def write_instances(
    writer: Writer,
    split: str,
    images: Sequence[BoxedImage],
    names: Sequence[str],
    category_ids: Sequence[int] | None = None,
) -> None:
    ids = dict(zip(map(name_key, names), category_ids or range(1, len(names) + 1), strict=True))
    categories = [dict(id=ids[name_key(name)], name=name) for name in names]
    coco: dict[str, Any] = dict(info={}, images=[], annotations=[], categories=categories)
    keep_ids = len({image.id for image in images} - {None}) == len(images)
    for count, image in enumerate(tqdm(images, f'{split} boxes', unit='image', leave=False), 1):
        stored = writer.add_image(image.path, image.size)
        image_id = image.id if keep_ids else count
        coco['images'].append(dict(id=image_id, **stored._asdict()))
        for box in image.boxes:
            if name_key(box.name) not in ids:
                raise InputError(
                    f'{image.source}: {box.name!r} is not a class. Correct it or list it.'
                )
            bbox = _clipped(box, image, stored.width, stored.height)
            annotation = dict(id=len(coco['annotations']) + 1, image_id=image_id, bbox=bbox)
            annotation |= dict(category_id=ids[name_key(box.name)], iscrowd=int(box.ignore))
            coco['annotations'].append({**annotation, 'area': bbox[2] * bbox[3], **box.extras})
    writer.info['objects'] = list(names)
    writer.write(split, 'instances', coco)


def _clipped(box: Box, image: BoxedImage, width: int, height: int) -> list[float]:
    """Return x, y, width and height. Tools let a box overhang the image by a little."""
    left, top, right, bottom = box.corners
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
    if right <= left or bottom <= top:
        raise InputError(
            f'{image.source}: the {box.name!r} box {box.corners} of {image.path.name} is empty, '
            'inverted or outside the image. Correct or remove it.'
        )
    return [left, top, right - left, bottom - top]
