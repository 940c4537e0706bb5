"""Store images as the hosts' loaders read them rightly: 8-bit, and without orientation tags."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.faults import Fault
from histnet_mm.data.images import Frame, Picture, open_picture
from histnet_mm.data.intensity import Intensity, Spread, fit_intensity, spread_of, to_rgb
from histnet_mm.data.parallel import map_in_threads
from histnet_mm.data.report import Report, some
from histnet_mm.data.text import counted
from histnet_mm.files import unique_stem

LONGEST_STEM_BYTES = 200


class StoredImage(NamedTuple):
    file_name: str
    width: int
    height: int


class _Deep(NamedTuple):
    frame: Frame
    dtype: str
    spread: Spread | None


class ImageStore:
    def __init__(self, folder: Path, report: Report) -> None:
        self.folder, self.report = folder, report
        self.parts_of: Callable[[Path], tuple[str, ...]] = attrgetter('parts')
        self.stems: dict[Path, str] = {}
        self.stored: dict[Path, StoredImage] = {}
        self._taken: set[str] = set()
        self._deep: dict[Path, _Deep] = {}
        folder.mkdir(parents=True)

    def name(self, paths: Iterable[Path]) -> None:
        """Keep each image's stem. Namesakes also get the folders in which they differ."""
        namesakes = defaultdict(list)
        for path in paths:
            namesakes[path.stem.casefold()].append(path)
        for group in namesakes.values():
            folders = {path: self.parts_of(path)[:-1] for path in group}
            shared = set.intersection(*map(set, folders.values()))
            for path in group:
                stem = '-'.join([path.stem, *(p for p in folders[path] if p not in shared)])
                stem = stem.encode(errors='replace')[:LONGEST_STEM_BYTES].decode(errors='ignore')
                self.stems[path] = unique_stem(stem, self._taken)

    def add(self, path: Path, picture: Picture, frame: Frame) -> None:
        """Copy a plain JPEG or PNG, and convert the rest. Deep images wait for the set's rule."""
        name = f'{self.stems[path]}.png'
        if isinstance(deep := picture.content, np.ndarray):
            self._deep[path] = _Deep(frame, deep.dtype.name, spread_of(deep))
        elif picture.turn == 1 and picture.format in ('JPEG', 'PNG'):
            name = self.stems[path] + ('.jpg' if picture.format == 'JPEG' else '.png')
            shutil.copyfile(path, self.folder / name)
        else:
            self._save(picture.pixels(frame), name)
        if picture.unused_bands:
            self.report.warn('only the RGB bands are used of these images, which have four', [path])
        self.stored[path] = StoredImage(name, *picture.size_in(frame))

    def _save(self, pixels: np.ndarray, name: str) -> None:
        Image.fromarray(pixels).save(self.folder / name, compress_level=1)

    def store_deep_images(self) -> Intensity | None:
        """Scale the images of over 8 bits by one rule, and return it."""
        if not self._deep:
            return None
        rule = fit_intensity(deep.spread for deep in self._deep.values())
        self._check_contrast(rule)

        def store(path: Path) -> None:
            pixels = open_picture(path).pixels(self._deep[path].frame)
            self._save(to_rgb(pixels, rule), self.stored[path].file_name)

        map_in_threads(store, self._deep, 'scaling')
        self.report.found.append(
            f'Scaled {counted(len(self._deep), "image")} of over 8 bits, so that '
            f'{rule["low"]:g} is black and {rule["high"]:g} is white.'
        )
        return rule

    def _check_contrast(self, rule: Intensity) -> None:
        two_levels = (rule['high'] - rule['low']) / 128
        flat = sorted(
            path
            for path, (_, _, spread) in self._deep.items()
            if spread and 0 < spread.most - spread.least < two_levels
        )
        types = sorted({deep.dtype for deep in self._deep.values()})
        if flat and len(types) > 1:
            self.report.obstacles.append(
                f'The images are of the types {", ".join(types)}. On one scale, from '
                f'{rule["low"]:g} to {rule["high"]:g}, these would be blank:{some(flat)}. Save '
                'all images in the same units.'
            )
            self.report.check()
        if flat:
            self.report.warn("on the set's scale, these images are nearly blank", flat)


def annotated_frame(
    picture: Picture, path: Path, size: tuple[int, int] | None, choice: Frame | None
) -> Frame:
    """Tell whether labels were drawn on a photo as viewers show it or as it is stored."""
    both: tuple[Frame, Frame] = 'upright', 'stored'
    frames = [frame for frame in both if size in (None, picture.size_in(frame))]
    if size and not frames:
        width, height = picture.size_in('upright')
        raise Fault(
            'Images of another size than their labels',
            f'{path} is {width} x {height} pixels, but its labels are for {size[0]} x {size[1]}',
            'Resize one to match the other.',
        )
    if len(frames) == 1 or picture.turn == 1:
        return frames[0]
    if choice is None:
        raise Fault(
            'Rotated photos',
            f'{path} is turned by its orientation tag, and no size tells which way up it was '
            'labelled',
            'Pass --exif upright (as viewers show it) or --exif stored.',
        )
    return choice
