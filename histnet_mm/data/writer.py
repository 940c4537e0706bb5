"""Write a prepared data set. It appears under its name only when it is whole."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from histnet_mm.data.coco_output import Category, write_coco
from histnet_mm.data.faults import Fault
from histnet_mm.data.image_store import ImageStore, annotated_frame
from histnet_mm.data.images import Frame, open_picture
from histnet_mm.data.labels import KINDS, Kind, Labels, Shape
from histnet_mm.data.palettes import palette_for
from histnet_mm.data.parallel import map_in_threads
from histnet_mm.data.prepared import FORMAT
from histnet_mm.data.report import Report
from histnet_mm.data.shapes import Painter, Size, placed
from histnet_mm.data.text import name_key
from histnet_mm.errors import InputError
from histnet_mm.files import staging


class Writer:
    """First ``store`` all images with their labels, then ``write`` each split.

    Args:
        scratch: A folder for unpacked archives, deleted afterwards.
        frame: Which way up rotated photos were labelled, if sizes cannot tell.
    """

    def __init__(self, root: Path, scratch: Path, report: Report, frame: Frame | None) -> None:
        self.root, self.scratch, self.report, self.frame = root, scratch, report, frame
        self.info: dict[str, Any] = dict(format=FORMAT)
        self.splits: dict[tuple[str, Kind], list[Path]] = {}
        self.images = ImageStore(root / 'images', report)
        self.labels: dict[Kind, dict[Path, Labels]] = {kind: {} for kind in KINDS}
        """What has passed the checks, with its shapes in pixels."""
        self.pixels: dict[Path, dict[int, int]] = {}
        """How often each mask has each of its labels."""
        self._categories: dict[str, Category] = {}
        (root / 'masks').mkdir()

    def set_classes(self, names: Sequence[str], palette: Sequence | None = None) -> None:
        self.info |= dict(classes=list(names), palette=list(palette or palette_for(names)))

    def set_objects(self, names: Sequence[str], ids: Sequence[int] = ()) -> None:
        self.info['objects'] = list(names)
        numbered = zip(ids or range(1, len(names) + 1), names, strict=True)
        self._categories = {name_key(name): Category(number, name) for number, name in numbered}

    def store(self, labels: Iterable[Labels], painter: Painter | None = None) -> None:
        """Check and store images with their labels. Faults go to the report.

        Args:
            painter: Gives a mask to each image that has shapes.
        """
        by_image: dict[Path, dict[Kind, Labels]] = defaultdict(dict)
        for item in labels:
            by_image[item.image][item.kind] = item
        self.images.name(by_image)
        map_in_threads(
            lambda path: self._store(path, by_image[path], painter), by_image, 'checking'
        )
        if intensity := self.images.store_deep_images():
            self.info['intensity'] = intensity

    def _store(self, path: Path, labels: dict[Kind, Labels], painter: Painter | None) -> None:
        mask = None
        with self.report.catching(path):
            if 'masks' in labels and (read_mask := labels['masks'].mask):
                mask = read_mask()
        with self.report.catching(path):
            picture = open_picture(path, only_check=True)
            if 'masks' in labels and mask is None:
                return
            choice = 'upright' if [*labels] == ['captions'] else self.frame
            frame = annotated_frame(picture, path, _stated_size(path, labels, mask), choice)
            if boxed := labels.get('instances'):
                boxed.shapes, boxed.relative = self._placed(boxed, picture.size_in(frame)), False
                if painter:
                    mask, labels['masks'] = painter(boxed.shapes, picture.size_in(frame)), boxed
            self.images.add(path, picture, frame)
            if mask is not None:
                self._store_mask(path, mask)
            for kind, item in labels.items():
                self.labels[kind][path] = item

    def _placed(self, labels: Labels, size: Size) -> list[Shape]:
        shapes = []
        for shape in labels.shapes or ():
            with self.report.catching(labels.image):
                shapes.append(placed(shape, labels, size))
        return shapes

    def _store_mask(self, path: Path, labels: np.ndarray) -> None:
        mask = Image.fromarray(labels.astype(np.uint8, copy=False))
        mask.save(self.root / 'masks' / f'{self.images.stems[path]}.png', compress_level=3)
        self.pixels[path] = {label: count for label, count in enumerate(mask.histogram()) if count}

    def objects(self, image: Path) -> list[Shape]:
        """Return an image's shapes, less those that only paint its mask."""
        shapes = self.labels['instances'][image].shapes or ()
        return [shape for shape in shapes if name_key(shape.name) in self._categories]

    def write(self, split: str, kind: Kind, images: Iterable[Path]) -> None:
        """Write a split's file, without the images that did not pass."""
        self.report.check()
        paths = [path for path in images if path in self.labels[kind]]
        if not paths:
            self.report.check(strict=True)
            raise InputError(f'The split {split!r} has no images with {kind}.')
        self.splits[split, kind] = paths
        target = self.root / f'{split}.{kind}.json'
        if kind == 'masks':
            stems = [self.images.stems[path] for path in paths]
            target.with_suffix('.txt').write_text('\n'.join([*stems, '']), 'utf-8')
            names = [self.images.stored[path].file_name for path in paths]
            pairs = [[name, f'{stem}.png'] for name, stem in zip(names, stems, strict=True)]
            target.write_text(json.dumps(pairs))
        else:
            items = [self.labels[kind][path] for path in paths]
            write_coco(target, items, self.images.stored, self._categories)


def _stated_size(path: Path, labels: dict[Kind, Labels], mask: np.ndarray | None) -> Size | None:
    sizes = {item.size for item in labels.values() if item.size}
    if mask is not None:
        sizes.add((mask.shape[1], mask.shape[0]))
    if len(sizes) > 1:
        both = ' and '.join(f'{width} x {height}' for width, height in sorted(sizes))
        detail = f'{path} has labels for {both} pixels'
        raise Fault('Labels of two sizes', detail, 'Resize them to match their image.')
    return sizes.pop() if sizes else None


@contextmanager
def writing(
    target: Path, report: Report | None = None, frame: Frame | None = None
) -> Iterator[Writer]:
    if target.exists():
        raise InputError(f'{target} exists already. Delete it or choose another --name.')
    with staging(target) as folder:
        writer = Writer(folder / 'prepared', folder / 'unpacked', report or Report(), frame)
        yield writer
        (writer.root / 'dataset.json').write_text(json.dumps(writer.info))
        writer.root.rename(target)
