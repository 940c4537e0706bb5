"""Write a prepared data set. It appears under its name only when it is whole."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.images import Frame, annotated_frame, open_picture
from histnet_mm.data.intensity import Spread, fit_intensity, spread_of, to_rgb
from histnet_mm.data.prepared import FORMAT
from histnet_mm.errors import InputError
from histnet_mm.files import staging, unique_stem


class StoredImage(NamedTuple):
    file_name: str
    width: int
    height: int


def default_palette(count: int) -> list[list[int]]:
    """Return PASCAL VOC's colours: the bits of a label are dealt out to the three channels."""
    return [
        [
            sum((label >> 3 * bit + channel & 1) << 7 - bit for bit in range(3))
            for channel in range(3)
        ]
        for label in range(count)
    ]


class Writer:
    """Collect images and annotations in ``root``.

    Args:
        scratch: A folder for unpacked archives, deleted afterwards.
        frame: Which way up annotations were drawn on EXIF-rotated photos, if sizes cannot tell.
    """

    def __init__(self, root: Path, scratch: Path, frame: Frame | None = None) -> None:
        self.root, self.scratch, self.frame = root, scratch, frame
        self.info: dict[str, Any] = dict(format=FORMAT)
        self.counts: dict[str, int] = {}
        self._images: dict[Path, StoredImage] = {}
        self._deep: dict[Path, tuple[Frame, Spread | None]] = {}
        self._stems: set[str] = set()
        for folder in ('images', 'masks'):
            (root / folder).mkdir(parents=True)

    def set_classes(self, names: Sequence[str], palette: Sequence | None = None) -> None:
        self.info |= dict(classes=list(names), palette=list(palette or default_palette(len(names))))

    def add_image(
        self, path: Path, annotated_size: tuple[int, int] | None = None, annotated: bool = True
    ) -> StoredImage:
        """Check and copy an image, the way up that its annotation's (width, height) has it."""
        if path in self._images:
            stored = self._images[path]
            if annotated_size not in (None, stored[1:]):
                raise InputError(f'{path}: its annotations disagree about its size.')
            return stored
        picture = open_picture(path, only_check=True)
        choice = self.frame if annotated else 'upright'
        frame = annotated_frame(picture, path, annotated_size, choice)
        stem = unique_stem(path.stem, self._stems)
        name = f'{stem}.png'
        if isinstance(picture.content, np.ndarray):
            self._deep[path] = frame, spread_of(picture.content)
        elif picture.turn == 1 and picture.format in ('JPEG', 'PNG'):
            name = stem + ('.jpg' if picture.format == 'JPEG' else '.png')
            shutil.copyfile(path, self.root / 'images' / name)
        else:
            Image.fromarray(picture.pixels(frame)).save(self.root / 'images' / name)
        self._images[path] = StoredImage(name, *picture.size_in(frame))
        return self._images[path]

    def store_deep_images(self) -> None:
        if self._deep:
            self.info['intensity'] = fit_intensity(spread for _, spread in self._deep.values())
        for path, (frame, _) in self._deep.items():
            pixels = to_rgb(open_picture(path).pixels(frame), self.info['intensity'])
            Image.fromarray(pixels).save(self.root / 'images' / self._images[path].file_name)

    def add_mask(self, image: Path, labels: np.ndarray) -> tuple[str, str]:
        """Store an image with its labels (H, W), and return their row of ``SPLIT.masks.json``."""
        stored = self.add_image(image, (labels.shape[1], labels.shape[0]))
        name = f'{Path(stored.file_name).stem}.png'
        Image.fromarray(labels.astype(np.uint8)).save(self.root / 'masks' / name, compress_level=3)
        return stored.file_name, name

    def write(self, split: str, kind: str, annotations: Any) -> None:
        count = len(annotations['images'] if isinstance(annotations, dict) else annotations)
        if not count:
            raise InputError(f'The split {split!r} has no images with {kind}.')
        self.counts[f'{split} {kind}'] = count
        (self.root / f'{split}.{kind}.json').write_text(json.dumps(annotations))
        if kind == 'masks':
            stems = ''.join(f'{Path(mask).stem}\n' for _, mask in annotations)
            (self.root / f'{split}.masks.txt').write_text(stems, 'utf-8')


@contextmanager
def writing(target: Path, frame: Frame | None = None) -> Iterator[Writer]:
    if target.exists():
        raise InputError(f'{target} exists already. Delete it or choose another --name.')
    with staging(target) as folder:
        writer = Writer(folder / 'prepared', folder / 'unpacked', frame)
        yield writer
        writer.store_deep_images()
        (writer.root / 'dataset.json').write_text(json.dumps(writer.info))
        writer.root.rename(target)
