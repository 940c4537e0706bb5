"""Draw a result on its image. Pillow does it, since a picture is made for every input."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from histnet_mm.results import Detections

LONG_SIDE = 640
# Pillow's own font has no accents and no Cyrillic.
FONT = ImageFont.truetype(Path(matplotlib.get_data_path(), 'fonts/ttf/DejaVuSans.ttf'), 14)
LINE = 20
MIN_SCORE = 0.5


def _canvas(image: np.ndarray, long_side: int = LONG_SIDE) -> Image.Image:
    scale = long_side / max(image.shape[:2])
    size = max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale))
    return Image.fromarray(image).resize(size)


def _tag(picture: Image.Image, x: float, y: float, text: str, color: Sequence[int]) -> None:
    draw, ink = ImageDraw.Draw(picture), 'black' if np.dot(color, (3, 6, 1)) > 1280 else 'white'
    width = draw.textlength(text, FONT) + 8
    x, y = max(0, min(x, picture.width - width)), max(0, y)
    draw.rectangle((x, y, x + width, y + LINE), tuple(color))
    draw.text((x + 4, y + 1), text, ink, FONT)


def draw_mask(
    image: np.ndarray, mask: np.ndarray, classes: Sequence[str], palette: Sequence
) -> Image.Image:
    """Tint the image by class, and name the largest classes."""
    picture = _canvas(image)
    labels = np.asarray(Image.fromarray(mask).resize(picture.size, Image.Resampling.NEAREST))
    picture = Image.blend(picture, Image.fromarray(np.array(palette, np.uint8)[labels]), 0.55)
    areas = np.bincount(labels.ravel())
    for line, label in enumerate(np.argsort(-areas)[:10]):
        if areas[label] > labels.size / 500:
            _tag(picture, 0, line * LINE, classes[label], palette[label])
    return picture


def draw_boxes(
    image: np.ndarray,
    found: Detections,
    classes: Sequence[str],
    palette: Sequence,
    long_side: int = LONG_SIDE,
) -> Image.Image:
    picture = _canvas(image, long_side)
    for box, score, label in reversed(list(zip(*found, strict=True))):
        if score >= MIN_SCORE:
            corners = (box * long_side / max(image.shape[:2])).tolist()
            ImageDraw.Draw(picture).rectangle(corners, outline=tuple(palette[label]), width=3)
            _tag(
                picture,
                corners[0],
                corners[1] - LINE,
                f'{classes[label]} {score:.2f}',
                palette[label],
            )
    return picture


def draw_caption(image: np.ndarray, caption: str) -> Image.Image:
    photo = _canvas(image)
    lines = textwrap.wrap(caption, max(20, photo.width // 9))
    picture = Image.new('RGB', (photo.width, photo.height + LINE * len(lines)), 'white')
    picture.paste(photo)
    for number, line in enumerate(lines):
        _tag(picture, 0, photo.height + number * LINE, line, (255, 255, 255))
    return picture
