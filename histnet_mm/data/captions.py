"""Captions from tables and from Flickr8k, written in COCO's format."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from histnet_mm.data.archives import locate
from histnet_mm.data.images import FileIndex
from histnet_mm.data.text import name_key, read_lines, read_text, tidy
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError

IMAGE_COLUMNS = {'image', 'imagename', 'imageid', 'imagepath', 'file', 'filename', 'path'}
CAPTION_COLUMNS = {'caption', 'captions', 'comment', 'text', 'sentence', 'description'}
MAX_CAPTION_CHARACTERS = 2000


def read_caption_table(path: Path) -> list[tuple[str, str]]:
    """Return (image, caption) rows. The header, below any title, also shows the delimiter."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    start, delimiter, width, image, caption = _find_header(lines, path)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    try:
        for raw in reader:
            cells = [tidy(cell) for cell in raw] + [''] * width
            if not any(cells) or raw == next(
                csv.reader(lines[start : start + 1], delimiter=delimiter)
            ):
                continue
            if any(cells[width:]):
                raise csv.Error(f'too many cells; quote a caption that holds {delimiter!r}')
            if not (cells[image] and cells[caption]):
                raise csv.Error('the image or the caption is empty; fill in or remove the row')
            rows.append((cells[image], cells[caption]))
    except csv.Error as error:
        raise InputError(f'{path}, line {start + 1 + reader.line_num}: {error}.') from error
    return rows


def _find_header(lines: list[str], path: Path) -> tuple[int, str, int, int, int]:
    for start, line in enumerate(lines[:20]):
        for delimiter in ',;\t|':
            cells = [re.sub(r'[\W_]', '', name_key(cell)) for cell in line.split(delimiter)]
            images = [index for index, cell in enumerate(cells) if cell in IMAGE_COLUMNS]
            captions = [index for index, cell in enumerate(cells) if cell in CAPTION_COLUMNS]
            if images and captions:
                if len(images) > 1 or len(captions) > 1:
                    raise InputError(
                        f'{path} has several image or caption columns. Keep one of each.'
                    )
                width = max(index for index, cell in enumerate(cells) if cell) + 1
                return start, delimiter, width, images[0], captions[0]
    raise InputError(f'{path} has no header row with the columns "image" and "caption". Add one.')


def match_images(
    rows: Iterable[tuple[str, str]], images: FileIndex, source: Path
) -> dict[Path, list[str]]:
    """Group captions by image, counting and naming those whose image is missing."""
    captions, missing = defaultdict(list), []
    for name, caption in rows:
        if not 0 < len(caption := tidy(caption)) <= MAX_CAPTION_CHARACTERS:
            raise InputError(
                f'{source}: a caption of {name} is empty or over '
                f'{MAX_CAPTION_CHARACTERS} characters.'
            )
        if path := images.get(name):
            captions[path].append(caption)
        else:
            missing.append(name)
    if missing:
        names = sorted(set(missing))
        more = f' and {len(names) - 20} more' if len(names) > 20 else ''
        logging.getLogger(__name__).warning(
            f'{source.name}: left out {len(missing)} captions whose image is missing: '
            f'{", ".join(names[:20])}{more}'
        )
    return captions


def write_captions(
    writer: Writer,
    split: str,
    paths: Iterable[Path],
    captions: Mapping[Path, list[str]],
    ids: Mapping[Path, int] | None = None,
) -> None:
    coco: dict[str, Any] = dict(info={}, images=[], annotations=[])
    for count, path in enumerate(tqdm(paths, f'{split} captions', unit='image', leave=False), 1):
        if path not in captions:
            raise InputError(
                f'{path} is in the split {split!r} but has no caption. Add or unlist it.'
            )
        image_id = ids[path] if ids else count
        coco['images'].append(
            dict(id=image_id, **writer.add_image(path, annotated=False)._asdict())
        )
        for caption in captions[path]:
            number = len(coco['annotations']) + 1
            coco['annotations'].append(dict(id=number, image_id=image_id, caption=caption))
    writer.write(split, 'captions', coco)


def prepare_flickr8k(roots: Sequence[Path], writer: Writer) -> None:
    """Use the official lists; ``dev`` becomes ``val``."""
    images = FileIndex(locate(roots, 'Flick*8k_Dataset/*.jpg').parent)
    tokens = locate(roots, 'Flickr8k.token.txt')
    rows = []
    for line in read_lines(tokens):
        if not (match := re.fullmatch(r'(\S+)#\d+ (.+)', line)):
            raise InputError(f'{tokens}: {line[:60]!r} is not "IMAGE#N caption".')
        rows.append((match[1], match[2]))
    captions = match_images(rows, images, tokens)
    for split, name in dict(train='train', val='dev', test='test').items():
        listing = locate(roots, f'Flickr_8k.{name}Images.txt')
        paths = dict.fromkeys(images.find(line, listing) for line in read_lines(listing))
        write_captions(writer, split, paths, captions)
