"""A table of captions, with a header that names its image and caption columns."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.labels import Labels
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.layout.words import read_name, words
from histnet_mm.data.report import Report
from histnet_mm.data.text import counted, name_key, quoted, read_text, tidy

TITLE = 'caption table'
EVERY_IMAGE = False
IMAGE_COLUMNS = {'image', 'imagename', 'imageid', 'imagepath', 'file', 'filename', 'path'}
CAPTION_COLUMNS = {'caption', 'captions', 'comment', 'text', 'sentence', 'description'}
MAX_CAPTION_CHARACTERS = 2000


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    for path in layout.tree.with_suffix('.csv', '.tsv', '.txt'):
        found = words(path.stem)
        is_table = path.suffix.lower() != '.txt' or found == ['captions']
        if is_table and {'caption', 'captions'}.intersection(found):
            with report.catching():
                yield from captioned(_read_table(path, report), layout.images, path, report)


def captioned(
    rows: Iterable[tuple[str, Any]], images: FileIndex, source: Path, report: Report
) -> Iterator[Labels]:
    """Group (image, caption) rows by image, and name the images that are missing."""
    texts, missing = defaultdict(list), []
    for name, caption in rows:
        with report.catching():
            text = tidy(caption) if isinstance(caption, str) else ''
            if not 0 < len(text) <= MAX_CAPTION_CHARACTERS:
                raise Fault(
                    'Empty or overlong captions',
                    f'{source}: a caption of {name} is {quoted(caption)}',
                    f'Write text of 1 to {MAX_CAPTION_CHARACTERS:,} characters.',
                )
            texts[name].append(text)
    captions: dict[Path, list[str]] = defaultdict(list)
    for name, own in texts.items():
        with report.catching():
            if image := images.get(name, source):
                captions[image] += own
            else:
                missing += [name] * len(own)
    if missing:
        count = counted(len(missing), 'caption')
        report.warn(f'{source.name}: left out {count} whose image is missing', set(missing))
    split = read_name(source.stem).split
    for image, own in captions.items():
        yield Labels(image, source, captions=own, split=split)


def _bad_table(detail: str) -> Fault:
    return Fault(
        'Unclear caption tables',
        detail,
        'Under a header with one "image" and one "caption" column, fill in both, and quote a '
        'caption that holds the delimiter.',
    )


def _read_table(path: Path, report: Report) -> list[tuple[str, str]]:
    """Return (image, caption) rows. The header, below any title, also shows the delimiter."""
    lines = io.StringIO(read_text(path), newline=None).readlines()
    start, delimiter, width, image, caption = _find_header(lines, path)
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    header = next(csv.reader(lines[start : start + 1], delimiter=delimiter))
    rows = []
    try:
        for raw in reader:
            cells = [tidy(cell) for cell in raw] + [''] * width
            place = f'{path}, line {start + 1 + reader.line_num}'
            if not any(cells) or raw == header:
                continue
            if any(cells[width:]):
                report.add(_bad_table(f'{place}: too many cells'))
            elif not (cells[image] and cells[caption]):
                report.add(_bad_table(f'{place}: the image or the caption is empty'))
            else:
                rows.append((cells[image], cells[caption]))
    except csv.Error as error:
        place = f'{path}, line {start + 1 + reader.line_num}'
        raise _bad_table(f'{place}: a quotation mark is left open or misplaced') from error
    return rows


def _find_header(lines: list[str], path: Path) -> tuple[int, str, int, int, int]:
    for start, line in enumerate(lines[:20]):
        for delimiter in ',;\t|':
            cells = [re.sub(r'[\W_]', '', name_key(cell)) for cell in line.split(delimiter)]
            images = [index for index, cell in enumerate(cells) if cell in IMAGE_COLUMNS]
            captions = [index for index, cell in enumerate(cells) if cell in CAPTION_COLUMNS]
            if images and captions:
                if len(images) > 1 or len(captions) > 1:
                    raise _bad_table(f'{path} has several image or caption columns')
                width = max(index for index, cell in enumerate(cells) if cell) + 1
                return start, delimiter, width, images[0], captions[0]
    raise _bad_table(f'{path} has no header row')
