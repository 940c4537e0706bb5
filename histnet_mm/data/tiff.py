"""What a TIFF's tags say. Pillow hides pages, bands, depth and orientation as it decodes."""

from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags
from PIL.TiffImagePlugin import PREFIXES, ImageFileDirectory_v2

from histnet_mm.data.faults import Fault

Tag = ExifTags.Base
COLOR_BANDS = {2: 3, 5: 4, 6: 3, 8: 3}
"""The bands of RGB, CMYK, YCbCr and Lab, by photometric interpretation. Others have one."""
PREVIEW_OR_MASK = 0b101
ALPHA = (1, 2)
MOST_PAGES = 10_000


class TiffTags(NamedTuple):
    pixels: int
    bits: int
    turn: int
    unused_bands: int


def read_tiff_tags(path: Path) -> TiffTags | None:
    """Return None for a file that is no TIFF. Refuse one that is not a single picture."""
    pages = _pages(path)
    if not pages:
        return None
    if len(pages) > 1:
        raise several_pages(path, len(pages))
    tags = pages[0]
    bands = tags.get(Tag.SamplesPerPixel, 1)
    bits = max(tags.get(Tag.BitsPerSample, (1,)))
    colors = COLOR_BANDS.get(tags.get(Tag.PhotometricInterpretation, 1), 1)
    extras = tags.get(Tag.ExtraSamples)
    unused = bands - colors - (sum(kind in ALPHA for kind in extras) if extras else 1)
    if bands > 4 or (colors == 1 and unused > 0):
        raise Fault(
            'Images with more bands than models use',
            f'{path} has {bands} bands, and models use one grey band or three marked as RGB',
            'Export the bands that you want as a grey or RGB image.',
        )
    if bits > 8 and bands > 1 and tags.get(Tag.PlanarConfiguration) == 2:
        raise Fault(
            'Deep TIFFs stored band by band',
            f'{path} stores its {bits}-bit bands one after another',
            'Save such images with their bands interleaved by pixel.',
        )
    pixels = tags.get(Tag.ImageWidth, 0) * tags.get(Tag.ImageLength, 0)
    return TiffTags(pixels, bits, tags.get(Tag.Orientation, 1), max(unused, 0))


def several_pages(path: Path, count: int) -> Fault:
    return Fault(
        'Images with several pages',
        f'{path} has {count} pages, and only the first could be used',
        'Save each page as an image of its own.',
    )


def _pages(path: Path) -> list[ImageFileDirectory_v2]:
    """Return each page's tags, without the smaller copies that GIS tools and scanners add."""
    with open(path, 'rb') as file:
        header = file.read(16)
        if header[:4] not in PREFIXES:
            return []
        header = header if header[2] == 43 else header[:8]  # 43 marks a BigTIFF
        found: dict[int, ImageFileDirectory_v2] = {}
        offset = ImageFileDirectory_v2(header).next
        while offset and offset not in found and len(found) < MOST_PAGES:
            file.seek(offset)
            found[offset] = tags = ImageFileDirectory_v2(header)
            tags.next = 0  # which a directory that is cut short leaves as it is
            tags.load(file)
            offset = tags.next
    first, *later = found.values()
    return [first, *(t for t in later if not t.get(Tag.NewSubfileType, 0) & PREVIEW_OR_MASK)]
