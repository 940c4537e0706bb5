"""COCO's JSON, the 2014 and 2017 sets, and Karpathy's splits of them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from histnet_mm.data.archives import locate, locate_all
from histnet_mm.data.boxes import Box, BoxedImage, flag, number, stated_size, write_instances
from histnet_mm.data.captions import match_images, write_captions
from histnet_mm.data.images import FileIndex
from histnet_mm.data.text import name_key, read_json, read_lines, tidy
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


@contextmanager
def _coco_json(path: Path) -> Iterator[dict]:
    coco = read_json(path)
    try:
        yield coco
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not in COCO's format: missing or wrong {error}.") from error


def _id(value: Any) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(value).strip().removesuffix('.0')


def _by_id(items: list[dict], what: str, path: Path) -> dict[str, dict]:
    table = {_id(item['id']): item for item in items}
    if len(table) < len(items):
        raise InputError(f'{path}: two {what} share an id. Give each its own.')
    return table


def _referred(table: dict[str, Any], annotation: dict, key: str, path: Path) -> Any:
    if _id(annotation[key]) not in table:
        raise InputError(
            f'{path}: an annotation has {key} {annotation[key]!r}, which is not listed.'
        )
    return table[_id(annotation[key])]


def read_instances(path: Path, images: FileIndex) -> tuple[list[BoxedImage], dict[str, int]]:
    """Return the images with their boxes, and each class's id in the order of the ids."""
    with _coco_json(path) as coco:
        categories = _by_id(coco['categories'], 'categories', path)
        boxed = {
            key: BoxedImage(
                images.find(image['file_name'], path),
                path,
                stated_size(image.get('width'), image.get('height'), path),
                [],
                int(key) if key.isdecimal() else None,
            )
            for key, image in _by_id(coco['images'], 'images', path).items()
        }
        for item in coco['annotations']:
            image = _referred(boxed, item, 'image_id', path)
            if not isinstance(item['bbox'], list) or len(item['bbox']) != 4:
                raise InputError(
                    f'{path}: a bbox of {image.path.name} is not [x, y, width, height].'
                )
            x, y, width, height = (number(value, 'a bbox value', path) for value in item['bbox'])
            extras = {'segmentation': item['segmentation']} if item.get('segmentation') else {}
            if area := number(item.get('area') or 0, 'an area', path):
                extras['area'] = area
            name = _referred(categories, item, 'category_id', path)['name']
            crowd = any(flag(item.get(key), key, path) for key in ('iscrowd', 'ignore'))
            image.boxes.append(Box(name, (x, y, x + width, y + height), crowd, extras))
        ids = {
            tidy(c['name']): int(number(key, 'a category id', path))
            for key, c in categories.items()
        }
    if len(set(map(name_key, ids))) < len(categories):
        raise InputError(f'{path}: two categories share a name. Merge or rename them.')
    return list(boxed.values()), dict(sorted(ids.items(), key=lambda item: item[1]))


def read_captions(path: Path, images: FileIndex) -> tuple[dict[Path, list[str]], dict[Path, int]]:
    """Return each image's captions and its id."""
    with _coco_json(path) as coco:
        listed = _by_id(coco['images'], 'images', path)
        rows = [
            (_referred(listed, item, 'image_id', path)['file_name'], item['caption'])
            for item in coco['annotations']
        ]
        captions = match_images(rows, images, path)
        files = {key: images.get(image['file_name']) for key, image in listed.items()}
    return captions, {file: int(key) for key, file in files.items() if file and key.isdecimal()}


def prepare_coco(roots: Sequence[Path], writer: Writer) -> None:
    """Keep COCO's own train and val, or regroup them if Karpathy's splits are among the sources."""
    writer.frame = writer.frame or 'stored'
    files = locate_all(roots, 'instances_*20[0-9][0-9].json')
    files += locate_all(roots, 'captions_*20[0-9][0-9].json')
    if len({path.stem[-4:] for path in files}) != 1:
        raise InputError(
            'Give the annotations of one year of COCO, such as instances_val2017.json.'
        )
    boxed: dict[Path, BoxedImage] = {}
    captions: dict[Path, list[str]] = {}
    ids: dict[Path, int] = {}
    categories: dict[str, int] = {}
    members: dict[str, dict[Path, None]] = {}
    for path in {path.name: path for path in reversed(files)}.values():
        kind, _, folder = path.stem.partition('_')
        images = FileIndex(locate(roots, f'{folder}/*.jpg').parent)
        if kind == 'instances':
            found, categories = read_instances(path, images)
            _drop_empty_boxes(found)
            boxed |= {image.path: image for image in found}
            ids |= {image.path: image.id or 0 for image in found}
        else:
            texts, text_ids = read_captions(path, images)
            captions |= texts
            ids |= text_ids
        members.setdefault(folder[:-4], {}).update(dict.fromkeys(images.files))
    if karpathy := _karpathy_splits(roots):
        members = {
            split: {path: None for path in sorted(ids) if ids[path] in wanted}
            for split, wanted in karpathy.items()
        }
    for split, paths in members.items():
        if images_with_boxes := [boxed[path] for path in paths if path in boxed]:
            write_instances(writer, split, images_with_boxes, [*categories], [*categories.values()])
        if described := [path for path in paths if path in captions]:
            write_captions(writer, split, described, captions, ids)


def _drop_empty_boxes(images: list[BoxedImage]) -> None:
    """The official files hold a few boxes of zero height, which their users cannot correct."""
    for image in images:
        image.boxes = [
            box
            for box in image.boxes
            if box.corners[0] < box.corners[2] and box.corners[1] < box.corners[3]
        ]


def _karpathy_splits(roots: Sequence[Path]) -> dict[str, set[int]]:
    """Return image ids, which are the same in 2014 and 2017. ``restval`` joins ``train``."""
    rows = []
    for path in locate_all(roots, 'dataset_coco.json')[:1]:
        with _coco_json(path) as karpathy:
            rows += [(image['split'], image['filename'], path) for image in karpathy['images']]
    for split in ('train', 'restval', 'val', 'test'):
        for path in locate_all(roots, f'coco_{split}.txt')[:1]:
            rows += [(split, name, path) for name in read_lines(path)]
    splits: dict[str, set[int]] = {}
    for split, name, path in rows:
        if not (match := re.search(r'(\d+)(\.\w+)?$', name)):
            raise InputError(f'{path}: {name!r} is not the name of a COCO image.')
        splits.setdefault('train' if split == 'restval' else split, set()).add(int(match[1]))
    return splits
