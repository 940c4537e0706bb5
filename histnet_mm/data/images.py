"""Finding and checking image files."""

import glob
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np
from PIL import ExifTags, Image, ImageOps

from histnet_mm.data.text import name_key
from histnet_mm.errors import InputError

IMAGE_SUFFIXES = ('.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp')
MAX_PIXELS = 64_000_000
Frame = Literal['upright', 'stored']


def visible_files(folder: Path, suffixes: Iterable[str] = IMAGE_SUFFIXES) -> list[Path]:
    """List the files below a folder with these endings in any case, without hidden clutter."""
    names = glob.iglob('**', root_dir=folder, recursive=True)  # follows links, skips dot files
    paths = (folder / name for name in names if '__MACOSX' not in name)
    return sorted(path for path in paths if path.suffix.lower() in suffixes and path.is_file())


class FileIndex:
    """Find a folder's files by name as lists spell it: in any case, with any ending or slash."""

    def __init__(self, folder: Path, suffixes: tuple[str, ...] = IMAGE_SUFFIXES) -> None:
        self.folder, self.files = folder, visible_files(folder, suffixes)
        self._suffixes = {*suffixes, *IMAGE_SUFFIXES}
        self._by_stem = defaultdict(list)
        for path in self.files:
            self._by_stem[name_key(path.stem)].append(path)

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def get(self, name: str) -> Path | None:
        wanted = PurePosixPath(name_key(name.replace('\\', '/')))
        stem = wanted.stem if wanted.suffix in self._suffixes else wanted.name
        found = self._by_stem.get(stem, [])
        # Folders count from the inside out, because a list may start from any folder above.
        for depth, folder in enumerate(reversed(wanted.parts[:-1]), start=2):
            below = [path for path in found if len(path.relative_to(self.folder).parts) >= depth]
            same = [path for path in below if name_key(path.parts[-depth]) == folder]
            found = same or [path for path in found if path not in below]
        if len(found) > 1:
            found = [p for p in found if name_key(self.name(p)) == str(wanted)] or found
        if len(found) > 1:
            raise InputError(f'{name!r} could be {found[0]} or {found[1]}. Rename one of them.')
        return found[0] if found else None

    def find(self, name: str, named_in: object) -> Path:
        path = self.get(name)
        if path is None:
            raise InputError(
                f'{named_in}: {self.folder} has no file for {name!r}. Add or unlist it.'
            )
        return path


def open_image(path: Path) -> Image.Image:
    """Decode a whole image, so that a damaged one fails here and not hours into training."""
    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()
            image.getexif()
    except Image.DecompressionBombError as error:
        raise InputError(f'{path} has over {MAX_PIXELS:,} pixels. Shrink or tile it.') from error
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f'{path} is not a readable image ({error}). Replace it.') from error
    return image


def orientation(image: Image.Image) -> int:
    turn = image.getexif().get(ExifTags.Base.Orientation, 1)
    return turn if turn in range(1, 9) else 1


def annotated_frame(
    image: Image.Image, path: Path, size: tuple[int, int] | None, choice: Frame | None
) -> Frame:
    """Tell whether an annotation was drawn on a photo as viewers show it or as it is stored."""
    turn = orientation(image)
    sizes: dict[Frame, tuple] = {
        'upright': image.size[::-1] if turn > 4 else image.size,
        'stored': image.size,
    }
    frames = [frame for frame, frame_size in sizes.items() if size in (None, frame_size)]
    if not frames:
        raise InputError(
            f'{path} is {sizes["upright"]} pixels wide and high, but its annotation is for {size}. '
            'Resize one to match the other.'
        )
    if len(frames) == 1 or turn == 1:
        return frames[0]
    if choice is None:
        raise InputError(
            f'{path} is turned by its EXIF tag, and the size of its annotation does not tell which '
            'way up it was drawn. Pass --exif upright (as viewers show it) or --exif stored.'
        )
    return choice


def read_rgb(path: Path) -> np.ndarray:
    """Return (H, W, 3) uint8 pixels, the way up that viewers show them."""
    image = open_image(path)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith('I;16'):  # Pillow would clip these values, not scale them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert('RGB'))
