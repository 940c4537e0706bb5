"""YOLO's text files, one for each image, with Ultralytics' ``data.yaml`` or a list of names.

A line is a class's number and then a box (centre x, centre y, width, height) or a polygon
(x, y, x, y and so on), all in fractions of the image's size.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from histnet_mm.data.classes import ClassList
from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.labels import STRAY_CLICKS, Labels, Shape
from histnet_mm.data.layout.lists import Listing, read_rows
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.layout.words import SPLIT_WORDS, shared_start
from histnet_mm.data.report import Report
from histnet_mm.data.text import name_key, number, quoted, read_lines, read_text, read_yaml, tidy

TITLE = 'YOLO'
EVERY_IMAGE = False
MOST_OVERHANG = 0.5
_LINE = re.compile(r'\d+(\.0+)?( -?\d*\.?\d+(e-?\d+)?){4,}', re.IGNORECASE)


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    files = layout.sidecars('.txt')
    yamls = [path for path in layout.class_files.ranks if path.suffix.lower() in ('.yaml', '.yml')]
    if not (files and yamls) and not any(map(_is_yolo, files)):
        return
    has_keypoints = False
    for path in yamls:
        has_keypoints |= _read_splits(path, layout)
    tables: dict[ClassList | None, dict[int, str]] = {}
    for path, image in files.items():
        if (classes := layout.class_files.nearest(path)) not in tables:
            tables[classes] = _numbered(classes, report)
        with report.catching(image):
            shapes = _read_shapes(path, image, tables[classes], has_keypoints, report)
            labels = Labels(image, path, shapes=shapes, relative=True)
            labels.classes, labels.split = tables[classes].values(), layout.tree.place(path).split
            yield labels
    for image in _backgrounds(layout, set(files.values())):
        report.warn('these images have no label file, which in YOLO means no object', [image])
        yield Labels(image, image, shapes=[])


def _is_yolo(path: Path) -> bool:
    with suppress(Fault):
        return any(_LINE.fullmatch(line) and '.' in line for line in read_lines(path))
    return False


def _numbered(classes: ClassList | None, report: Report) -> dict[int, str]:
    if not classes:
        report.warn('there is no data.yaml or classes.txt; name the classes with --classes FILE')
    entries = enumerate(classes.entries if classes else ())
    return {place if entry.value is None else entry.value: entry.name for place, entry in entries}


def _read_shapes(
    path: Path, image: Path, names: dict[int, str], has_keypoints: bool, report: Report
) -> list[Shape]:
    shapes = []
    for count, line in enumerate(map(tidy, read_text(path).splitlines()), start=1):
        if line and not line.startswith('#'):
            with report.catching(image):
                shape = _shape(line, where := f'{path}, line {count}', names, has_keypoints)
                if shape.is_point:
                    report.warn(STRAY_CLICKS, [where])
                else:
                    shapes.append(shape)
    return shapes


def _shape(line: str, where: str, names: dict[int, str], has_keypoints: bool) -> Shape:
    first, *rest = line.split()
    index = number(first, 'the class', where)
    values = [number(word, 'a value', where) for word in (rest[:4] if has_keypoints else rest)]
    if index < 0 or not index.is_integer() or (names and index not in names):
        detail = f'{where}: the class {first} is not among the {len(names)} that are listed'
        raise Fault('Class numbers without a name', detail, 'Correct them, or list more classes.')
    is_whole = len(values) >= 4 and len(values) % 2 == 0
    if not is_whole or max(abs(value - 0.5) for value in values) > 0.5 + MOST_OVERHANG:
        raise Fault(
            'Lines that are no YOLO box or polygon',
            f'{where} is {quoted(line)}',
            'Write a class and then x, y, width and height, or x and y for each point, in '
            "fractions of the image's size.",
        )
    name = names[int(index)] if names else f'class_{int(index)}'
    if len(values) > 4:
        return Shape(name, outline=[values], spelled=line[:100])
    x, y, width, height = values
    return Shape(name, (x - width / 2, y - height / 2, x + width / 2, y + height / 2), spelled=line)


def _backgrounds(layout: Layout, labelled: set[Path]) -> list[Path]:
    """Return the images without a file, except in a folder or split that is not labelled at all."""
    folders = {image.parent for image in labelled}
    listings = (each.images for each in layout.listings if not labelled.isdisjoint(each.images))
    listed = {image for images in listings for image in images}
    unlabelled = (image for image in layout.images.files if image not in labelled)
    return [image for image in unlabelled if image.parent in folders or image in listed]


def _read_splits(path: Path, layout: Layout) -> bool:
    """List the splits that a data.yaml names. Return whether its lines end in keypoints."""
    settings = read_yaml(path)
    settings = settings if isinstance(settings, dict) else {}
    for key, value in settings.items():
        entries: list[Any] = value if isinstance(value, list) else [value]
        for entry in entries if name_key(key) in SPLIT_WORDS else ():
            if isinstance(entry, str) and entry.strip() not in ('', 'null', '~'):
                _add_split(SPLIT_WORDS[name_key(key)], entry, path, layout)
    return 'kpt_shape' in settings


def _add_split(split: str, entry: str, source: Path, layout: Layout) -> None:
    if entry.lower().endswith('.txt'):
        listing = _meant(entry, source, layout.tree.with_suffix('.txt'))
        known = {each.source: each for each in layout.listings}
        if listing in known:
            layout.listings.append(replace(known[listing], split=split))
        elif listing:
            layout.add_list(listing, read_rows(listing), split)
    else:
        homes = {image.parent for image in layout.images.files}
        listing = _meant(entry, source, {folder for h in homes for folder in (h, *h.parents)})
        inside = {home for home in homes if listing and home.is_relative_to(listing)}
        images = [image for image in layout.images.files if image.parent in inside]
        layout.listings.append(Listing(split, source, images))
    if not listing:
        layout.report.warn(f'{source} names {entry} for {split}, which is not there')


def _meant(entry: str, source: Path, paths: Iterable[Path]) -> Path | None:
    """Find what a path names, though it may be another machine's or start with a stray ``..``."""
    written = [part for part in re.split(r'[/\\]', name_key(entry)) if part.strip('.')][::-1]
    fits = {}
    for path in paths:
        if path != source.parent and path.is_relative_to(source.parent):
            own = [name_key(part) for part in reversed(path.relative_to(source.parent).parts)]
            shared = shared_start(written, own)
            if shared and shared == min(len(written), len(own)):
                fits[path] = shared, -len(own)
    best = [path for path, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None
