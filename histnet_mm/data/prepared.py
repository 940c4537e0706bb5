"""The prepared data set: what ``histnet-mm prepare`` writes and every data set class reads.

dataset.json              format version, class names, palette, object names
images/, masks/           checked images; 8-bit label PNGs, where 255 is void
SPLIT.masks.json          [image, mask] pairs
SPLIT.masks.txt           their common stems, for mmseg's own BaseSegDataset
SPLIT.instances.json      boxes in COCO's format
SPLIT.captions.json       captions in COCO's format
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.paths import data_root

FORMAT = 1
VOID = 255


class Prepared:
    def __init__(self, name: str | Path) -> None:
        self.root = self.folder(name)
        manifest = self.root / 'dataset.json'
        if not manifest.is_file():
            raise InputError(
                f'{self.root} is not a prepared data set. Make it with `histnet-mm prepare`, or '
                'set HISTNET_DATA to the folder that holds it.'
            )
        self.info: dict[str, Any] = json.loads(manifest.read_bytes())
        if self.info['format'] > FORMAT:
            raise InputError(f'{self.root} was prepared by a later histnet_mm. Upgrade to read it.')

    @staticmethod
    def folder(name: str | Path) -> Path:
        return data_root() / name

    def annotation_file(self, split: str, kind: str) -> Path:
        path = self.root / f'{split}.{kind}.json'
        if not path.is_file():
            present = ', '.join(sorted(file.stem for file in self.root.glob('*.*.json')))
            raise InputError(
                f'{self.root} has no {kind} for the split {split!r}. It has: {present}.'
            )
        return path

    def annotations(self, split: str, kind: str) -> Any:
        return json.loads(self.annotation_file(split, kind).read_bytes())


def check_class_count(cfg: Mapping, key: str, count: int | None, setting: str) -> None:
    """Refuse a model whose ``count`` of classes is not that of the prepared data in its config."""
    for loader in ('train_dataloader', 'test_dataloader'):
        dataset = (cfg.get(loader) or {}).get('dataset', {})
        is_prepared = str(dataset.get('type')).startswith('Prepared')
        if is_prepared and Prepared.folder(dataset['name']).exists():
            names = Prepared(dataset['name']).info.get(key)
            if names and count not in (None, len(names)):
                raise InputError(
                    f'{setting} is {count}, but {dataset["name"]} has {len(names)} classes.'
                )
