"""Write a split's boxes or captions in COCO's format, an entry at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from histnet_mm.data.image_store import StoredImage
from histnet_mm.data.labels import Labels
from histnet_mm.data.text import name_key


class Category(NamedTuple):
    id: int
    name: str


def write_coco(
    path: Path,
    items: Sequence[Labels],
    images: Mapping[Path, StoredImage],
    categories: Mapping[str, Category],
) -> None:
    """Images keep their source's ids if those are unique. ``categories`` go by ``name_key``."""
    ids = [item.id for item in items]
    if len(set(ids) - {None}) < len(items):
        ids = [*range(1, len(items) + 1)]
    numbered = [*zip(ids, items, strict=True)]
    entries = ((i, entry) for i, item in numbered for entry in _entries(item, categories))
    annotations = (dict(id=n, image_id=i, **entry) for n, (i, entry) in enumerate(entries, 1))
    with open(path, 'w', encoding='ascii') as file:
        file.write('{"info": {}')
        _write_list(file, 'images', (dict(id=i, **images[x.image]._asdict()) for i, x in numbered))
        _write_list(file, 'annotations', annotations)
        if items[0].kind == 'instances':
            _write_list(file, 'categories', (each._asdict() for each in categories.values()))
        file.write('}')


def _write_list(file: TextIO, key: str, entries: Iterable[dict]) -> None:
    file.write(f', "{key}": [')
    for place, entry in enumerate(entries):
        file.write((', ' if place else '') + json.dumps(entry))
    file.write(']')


def _entries(item: Labels, categories: Mapping[str, Category]) -> Iterator[dict[str, Any]]:
    yield from (dict(caption=caption) for caption in item.captions or ())
    for shape in item.shapes or ():
        if shape.corners and (category := categories.get(name_key(shape.name))):
            left, top, right, bottom = shape.corners
            yield dict(
                bbox=[left, top, right - left, bottom - top],
                category_id=category.id,
                iscrowd=int(shape.ignore),
                area=shape.area or (right - left) * (bottom - top),
                **(dict(segmentation=shape.outline) if shape.outline else {}),
            )
