"""COCO 2014 and 2017, and Karpathy's splits of them."""

import re
from collections.abc import Sequence
from pathlib import Path

from histnet_mm.data.archives import locate, locate_all
from histnet_mm.data.formats.coco import CocoFile
from histnet_mm.data.labels import Kind, Labels, Shape
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.merging import object_classes
from histnet_mm.data.text import read_json, read_lines
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


def prepare_coco(roots: Sequence[Path], writer: Writer) -> None:
    """Keep COCO's own train and val, or regroup them if Karpathy's splits are among the sources."""
    writer.frame = writer.frame or 'stored'
    files = locate_all(roots, 'instances_*20[0-9][0-9].json')
    files += locate_all(roots, 'captions_*20[0-9][0-9].json')
    if len({path.stem[-4:] for path in files}) != 1:
        raise InputError(
            'Give the annotations of one year of COCO, such as instances_val2017.json.'
        )
    found: dict[Kind, dict[Path, Labels]] = {'instances': {}, 'captions': {}}
    members: dict[str, list[Path]] = {}
    for path in {path.name: path for path in reversed(files)}.values():
        folder = path.stem.partition('_')[2]
        images = FileIndex.of(locate(roots, f'{folder}/*.jpg').parent)
        for labels in CocoFile(path, read_json(path), writer.report).labels(images):
            found[labels.kind][labels.image] = labels
            if labels.shapes:
                labels.shapes = [shape for shape in labels.shapes if not _is_empty(shape)]
        members[folder[:-4]] = [*images.files]
    if karpathy := _karpathy_splits(roots):
        ids = {path: labels.id for own in found.values() for path, labels in own.items()}
        members = {
            split: [path for path in sorted(ids) if ids[path] in wanted]
            for split, wanted in karpathy.items()
        }
    if found['instances']:
        writer.set_objects(*object_classes(found['instances'].values(), writer.report))
    chosen = [path for paths in members.values() for path in paths]
    writer.store(own[path] for own in found.values() for path in chosen if path in own)
    for split, paths in members.items():
        for kind, own in found.items():
            if not own.keys().isdisjoint(paths):
                writer.write(split, kind, paths)


def _is_empty(shape: Shape) -> bool:
    """The official files hold a few boxes of zero height, which their users cannot correct."""
    left, top, right, bottom = shape.corners or (0, 0, 0, 0)
    return right <= left or bottom <= top


def _karpathy_splits(roots: Sequence[Path]) -> dict[str, set[int]]:
    """Return image ids, which are the same in 2014 and 2017. ``restval`` joins ``train``."""
    rows = []
    for path in locate_all(roots, 'dataset_coco.json')[:1]:
        try:
            rows += [(item['split'], item['filename'], path) for item in read_json(path)['images']]
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} does not hold Karpathy's splits. Fetch it again.") from error
    for split in ('train', 'restval', 'val', 'test'):
        for path in locate_all(roots, f'coco_{split}.txt')[:1]:
            rows += [(split, name, path) for name in read_lines(path)]
    splits: dict[str, set[int]] = {}
    for split, name, path in rows:
        if not (match := re.search(r'(\d+)(\.\w+)?$', name)):
            raise InputError(f'{path}: {name!r} is not the name of a COCO image.')
        splits.setdefault('train' if split == 'restval' else split, set()).add(int(match[1]))
    return splits
