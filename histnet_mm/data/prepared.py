"""The prepared data set: what ``histnet-mm prepare`` writes and every data set class reads.

dataset.json              format version, class names, palette, object names, intensity rule
images/, masks/           checked 8-bit images; 8-bit label PNGs, where 255 is void
SPLIT.masks.json          [image, mask] pairs
SPLIT.masks.txt           their common stems, for mmseg's own BaseSegDataset
SPLIT.instances.json      boxes in COCO's format
SPLIT.captions.json       captions in COCO's format
"""

import filecmp
import hashlib
import json
from pathlib import Path
from typing import Any

from histnet_mm.data.splits import hold_out
from histnet_mm.errors import InputError
from histnet_mm.paths import data_root

FORMAT = 1
VOID = 255
MOST_HELD = 500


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

    def scored_split(self, split: str) -> str:
        """Return the split that is read for ``split``: ``val`` for a ``test`` that the set lacks.

        Earlier releases wrote a copy of the validation split in that case, which is no test split.
        """
        name, dot, part = split.partition('.')
        if name != 'test' or not any(self.root.glob('val.*.json')):
            return split
        for test in self.root.glob('test.*.json'):
            val = test.with_name('val' + test.name.removeprefix('test'))
            if not (val.is_file() and filecmp.cmp(test, val, shallow=False)):
                return split
        return f'val{dot}{part}'

    def annotation_file(self, split: str, kind: str) -> Path:
        """Return a split's file. A ``.held`` or ``.rest`` part has that of its whole split."""
        split = self.scored_split(split).removesuffix('.held').removesuffix('.rest')
        path = self.root / f'{split}.{kind}.json'
        if not path.is_file():
            present = ', '.join(sorted(file.stem for file in self.root.glob('*.*.json')))
            raise InputError(
                f'{self.root} has no {kind} for the split {split!r}. It has: {present}.'
            )
        return path

    def annotations(self, split: str, kind: str) -> Any:
        """Read a split. ``SPLIT.held`` is a seeded twentieth of it, and ``SPLIT.rest`` the others.

        They give validation images to a data set whose only held-out split is tested on.
        """
        whole = json.loads(self.annotation_file(split, kind).read_bytes())
        if not split.endswith(('.held', '.rest')):
            return whole
        images = whole if kind == 'masks' else whole['images']
        rest, held = hold_out(images, min(max(1, len(images) // 20), MOST_HELD))
        images = held if split.endswith('.held') else rest
        if kind == 'masks':
            return images
        ids = {image['id'] for image in images}
        annotations = [item for item in whole['annotations'] if item['image_id'] in ids]
        return dict(whole, images=images, annotations=annotations)

    def fingerprint(self, split: str) -> str:
        """Return a digest of a split's labels and its files' sizes. Moving the set keeps it."""
        name = self.scored_split(split).partition('.')[0]
        digest = hashlib.sha256(json.dumps(self.info).encode())
        for path in sorted(self.root.glob(f'{name}.*.json')):
            digest.update(path.read_bytes())
        for folder in ('images', 'masks'):
            sizes = sorted(path.stat().st_size for path in self.root.glob(f'{folder}/[!.]*'))
            digest.update(repr(sizes).encode())
        return digest.hexdigest()[:16]
