"""Lists of a split's images: a name or path on each line, perhaps followed by its mask's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from histnet_mm.data.faults import Fault
from histnet_mm.data.images import IMAGE_SUFFIXES
from histnet_mm.data.labels import Kind
from histnet_mm.data.layout.index import FileIndex, missing_image
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.layout.words import ROLE_WORDS, read_name, words
from histnet_mm.data.report import Report
from histnet_mm.data.text import read_lines

_ENDINGS = '|'.join(suffix[1:] for suffix in IMAGE_SUFFIXES)
_TWO_COLUMNS = re.compile(rf'(.+?\.(?:{_ENDINGS}))["\']?[\s,;|]+(.*)', re.IGNORECASE)
_HEADER_WORDS = ROLE_WORDS | {'file', 'name', 'filename', 'path', 'id'}
VOC_LIST_FOLDERS: dict[str, Kind] = dict(main='instances', segmentation='masks')


class Row(NamedTuple):
    image: str
    mask: str | None


@dataclass
class Listing:
    split: str
    source: Path
    images: list[Path]
    kind: Kind | None = None
    """PASCAL VOC lists the images of each task apart."""


def list_files(tree: Tree, pictures: FileIndex, report: Report) -> Iterator[tuple[Path, list[Row]]]:
    """Yield each file that is named after a split and lists images."""
    stems = {path.stem for path in pictures.files}
    named = [
        path
        for path in tree.with_suffix('.txt', '.lst')
        if path.stem not in stems
        and read_name(path.stem).split
        and tree.place(path).folders[-2:] not in (('imagesets', 'layout'), ('imagesets', 'action'))
    ]
    # Beside train.txt, VOC has a list for each class, such as cat_val.txt and train_val.txt.
    plain = {path for path in named if len(words(path.stem)) == 1}
    has_train = {path.parent for path in plain if read_name(path.stem).split != 'test'}
    for path in named:
        if path in plain or path.parent not in has_train:
            try:
                rows = read_rows(path)
            except Fault as fault:  # skipping a list would put held-out images into training
                report.obstacles.append(str(fault))
                continue
            names = (name for row in rows for name in (row.image, _first_word(row.image)))
            if path in plain and not rows:
                report.warn('these lists are empty, and count as absent', [path])
            elif path in plain or any(map(pictures.has, names)):
                yield path, rows


def read_rows(path: Path) -> list[Row]:
    rows = []
    for line in read_lines(path):
        image, rest = _first_file(line)
        mask, _ = _first_file(rest)
        if image:
            rows.append(Row(image, mask if mask.lower().endswith(IMAGE_SUFFIXES) else None))
    return rows


def _first_file(text: str) -> tuple[str, str]:
    """Names may hold spaces, so a column ends at an image's file ending."""
    first, rest = match.groups() if (match := _TWO_COLUMNS.fullmatch(text)) else (text, '')
    return first.strip('"\',; '), rest


def _first_word(name: str) -> str:
    return re.split(r'[\s,;]', name)[0]


def find_listed(name: str, source: Path, images: FileIndex) -> Path | None:
    """Return a line's image, or None for a comment or a header."""
    first_column = _first_word(name)
    if image := images.get(name, source):
        return image
    if name.startswith('#') or _HEADER_WORDS.issuperset(words(name.replace(';', ' '))):
        return None
    if first_column != name and (image := images.get(first_column, source)):
        return image
    raise missing_image(name, source)
