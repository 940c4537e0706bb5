"""Small pictures of single images. Names are left to the browser, which has every script's font."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from histnet_mm.visualization.report.markup import Html, data_url, tag
from histnet_mm.visualization.report.tables import css_color

SIDE = 420
DRAWN_WIDTH = 280
FONT_SIZE = 10
MOST_NAMED_BOXES = 8


class Box(NamedTuple):
    corners: Sequence[float]
    """Left, top, right and bottom, in the image's pixels."""
    name: str
    suffix: str
    color: Sequence[int]
    is_mistake: bool

    @property
    def text(self) -> str:
        return self.name + self.suffix


def _url(picture: Image.Image, kind: str) -> str:
    with io.BytesIO() as file:
        picture.save(file, kind, quality=78)
        return data_url(file.getvalue(), f'image/{kind}')


def photo_url(path: str | Path) -> str | None:
    """Return a small copy of an image, or None if Pillow cannot read what the pipeline did."""
    try:
        with Image.open(path) as picture:
            picture.thumbnail((SIDE, SIDE))
            return _url(ImageOps.exif_transpose(picture).convert('RGB'), 'jpeg')
    except (OSError, Image.DecompressionBombError):
        return None


def photo(path: str | Path) -> Html:
    return tag('img', src=photo_url(path), alt=Path(path).name)


def mask(labels: np.ndarray, palette: Sequence) -> Html:
    """Colour a mask. Labels beyond the palette are void, which the page shows as stripes."""
    colors = np.array([*([*color[:3], 255] for color in palette), [0, 0, 0, 0]], np.uint8)
    picture = Image.fromarray(colors[np.minimum(labels, len(palette))])
    return tag('img', src=_url(picture, 'png'), alt='a mask', class_='mask')


def boxed(url: str | None, size: Sequence[int], boxes: Sequence[Box]) -> Html:
    """Draw boxes on a photo of this height and width. Mistakes are dashed."""
    scale = DRAWN_WIDTH / size[1]
    frame = dict(width=DRAWN_WIDTH, height=round(scale * size[0], 1))
    boxes = [box._replace(corners=[round(scale * v, 1) for v in box.corners]) for box in boxes]
    shapes = [tag('image', href=url, preserveAspectRatio='none', **frame)]
    for box in boxes:
        left, top, right, bottom = box.corners
        line = dict(x=left, y=top, width=f'{right - left:.1f}', height=f'{bottom - top:.1f}')
        line |= dict(fill='none', stroke_dasharray='5 3' if box.is_mistake else None)
        shapes += [
            tag('rect', **line, stroke='#fffa', stroke_width=2.8),
            tag(
                'rect',
                tag('title', box.text),
                **line,
                stroke=css_color(box.color),
                stroke_width=1.8,
            ),
        ]
    view = f'0 0 {frame["width"]} {frame["height"]}'
    return tag('svg', *shapes, *_names(boxes), viewBox=view, role='img')


def _names(boxes: Sequence[Box]) -> Iterator[Html]:
    """Write above each box, mistakes first, unless an earlier name is in the way."""
    taken: list[tuple[float, float, float]] = []
    for box in sorted(boxes, key=lambda box: not box.is_mistake):
        length = 0.65 * FONT_SIZE * len(box.text)
        x, y = max(0, min(box.corners[0], DRAWN_WIDTH - length)), max(FONT_SIZE, box.corners[1] - 3)
        if not any(x < end and start < x + length and abs(y - at) < 12 for start, end, at in taken):
            taken.append((x, x + length, y))
            yield tag('text', box.text, x=f'{x:.1f}', y=f'{y:.1f}', font_size=FONT_SIZE)
        if len(taken) == MOST_NAMED_BOXES:
            return


def example(path: str | Path, remark: str, *content: str | None) -> Html:
    return tag('figure', tag('figcaption', tag('b', Path(path).name), remark), *content)


def views(pictures: Mapping[str, Html]) -> Html:
    return tag('div', *(tag('div', p, title) for title, p in pictures.items()), class_='views')


def key(entries: Iterable[Html]) -> Html:
    return tag('div', *entries, class_='key')


def gallery(examples: Iterable[Html], width: int = 460) -> Html:
    """Lay examples out in as many columns of at least ``width`` pixels as fit."""
    return tag('div', *examples, class_='gallery', style=f'--width:{width}px')
