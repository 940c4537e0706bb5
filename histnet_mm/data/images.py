"""Finding, checking and decoding image files."""

import logging
import os
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import ExifTags, Image

from histnet_mm.data.faults import Fault
from histnet_mm.data.intensity import Intensity, to_rgb
from histnet_mm.data.tiff import TiffTags, read_tiff_tags, several_pages
from histnet_mm.errors import InputError

IMAGE_SUFFIXES = ('.jpg', '.jpeg', '.jfif', '.png', '.bmp', '.tif', '.tiff', '.webp')
MAX_PIXELS = 64_000_000
CLUTTER = ('__macosx', 'thumbs.db', 'desktop.ini', '@eadir')
Frame = Literal['upright', 'stored']


def walk(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """Yield the files below a folder, without hidden clutter. Follow links, but not in circles."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f'{folder} cannot be listed: {error.strerror}.') from error
    for entry in entries:
        if entry.name.startswith('.') or entry.name.lower() in CLUTTER:
            continue
        if entry.is_dir():
            yield from walk(folder / entry.name, above | {real})
        elif entry.is_file() or entry.is_symlink():  # a broken link is for its reader to report
            yield folder / entry.name


def visible_files(folder: Path, suffixes: Iterable[str] = IMAGE_SUFFIXES) -> list[Path]:
    """List the files below a folder with these endings in any case, in order."""
    return [path for path in walk(folder) if path.suffix.lower() in suffixes]


@dataclass
class Picture:
    """A decoded image, the way up that its file stores it."""

    content: Image.Image | np.ndarray
    """Pillow's image for up to 8 bits; else (H, W) or (H, W, 3) pixels at their full depth."""
    size: tuple[int, int]
    format: str | None
    turn: int
    """The EXIF or TIFF orientation, from 1 (upright) to 8."""
    unused_bands: int = 0

    def pixels(self, frame: Frame = 'upright', mode: str | None = 'RGB') -> np.ndarray:
        """Return deep pixels as they are, and others in Pillow's ``mode`` if one is given."""
        content = self.content
        if isinstance(content, Image.Image) and mode not in (None, content.mode):
            content = content.convert('RGBA') if 'transparency' in content.info else content
            content = content.convert(mode)
        return turned(np.array(content), self.turn if frame == 'upright' else 1)

    def size_in(self, frame: Frame) -> tuple[int, int]:
        return self.size[::-1] if frame == 'upright' and self.turn > 4 else self.size


def turned(pixels: np.ndarray, turn: int) -> np.ndarray:
    """Apply an orientation tag."""
    pixels = pixels.swapaxes(0, 1) if turn > 4 else pixels
    return pixels[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]


def open_picture(path: Path, only_check: bool = False) -> Picture:
    """Decode a whole image, so that a damaged one fails here and not hours into training.

    Args:
        only_check: Decode an upright JPEG at an eighth of its size, which still reads every byte.
    """
    try:
        tags = read_tiff_tags(path)
        return _open_tiff(path, tags) if tags else _open_other(path, only_check)
    except Fault:
        raise
    except Image.DecompressionBombError as error:
        detail = f'{path} has over {MAX_PIXELS:,} pixels'
        raise Fault('Images that are too large', detail, 'Shrink or tile such images.') from error
    except (OSError, SyntaxError, ValueError, TypeError, EOFError, struct.error) as error:
        reason = getattr(error, 'strerror', None) or 'it is empty, cut short or of an unknown kind'
        detail = f'{path} is not a readable image: {reason}'
        raise Fault('Unreadable images', detail, 'Replace or remove such files.') from error


def _check_size(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise Image.DecompressionBombError


def _open_other(path: Path, only_check: bool) -> Picture:
    with Image.open(path) as image:
        size, kind = image.size, image.format
        _check_size(image.width * image.height)
        if kind != 'MPO' and (count := getattr(image, 'n_frames', 1)) > 1:  # MPO: a phone's JPEG
            raise several_pages(path, count)
        is_deep_color = kind == 'PNG' and image.mode[0] != 'I' and ';16' in str(image.tile[0][3])
        turn = image.getexif().get(ExifTags.Base.Orientation, 1)
        turn = int(turn) if turn in range(1, 9) else 1
        if only_check and kind == 'JPEG' and turn == 1:
            image.draft(None, (1, 1))
        image.load()
    if is_deep_color:
        return Picture(_decode_deep(path), size, kind, turn)
    return Picture(np.asarray(image) if image.mode[0] in 'IF' else image, size, kind, turn)


def _open_tiff(path: Path, tags: TiffTags) -> Picture:
    """Both decoders turn a TIFF upright unasked, so turn it back."""
    _check_size(tags.pixels)
    turn = tags.turn if tags.turn in range(1, 9) else 1
    back = {6: 8, 8: 6}.get(turn, turn)
    if tags.bits > 8:
        pixels = turned(_decode_deep(path), back)
        return Picture(pixels, (pixels.shape[1], pixels.shape[0]), 'TIFF', turn, tags.unused_bands)
    with open(path, 'rb') as file:  # given a path, Pillow maps a turned file with the wrong width
        image: Image.Image = Image.open(file)
        image.load()
    if turn > 1:
        image = image.transpose(_TRANSPOSITIONS[back])
    return Picture(image, image.size, 'TIFF', turn, tags.unused_bands)


_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _decode_deep(path: Path) -> np.ndarray:
    """Pillow would cut deep colour to its top 8 bits, and reads only some types of deep grey."""
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # it warns of every GIS tag
    try:
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        raise ValueError from error
    if pixels is None:
        raise ValueError
    return pixels[..., 2::-1] if pixels.ndim == 3 and pixels.shape[2] > 2 else pixels


def read_rgb(path: str | Path, intensity: Intensity | None = None) -> np.ndarray:
    """Return (H, W, 3) uint8 pixels, the way up that viewers show them.

    Args:
        intensity: The ``info['intensity']`` of a prepared set. See ``to_rgb``.
    """
    picture = open_picture(Path(path))
    if picture.unused_bands:
        logging.getLogger(__name__).warning(f'{path} has a fourth band, which is not used.')
    return to_rgb(picture.pixels(), intensity, path)
