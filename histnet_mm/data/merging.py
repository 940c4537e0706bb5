"""Merge what the readers found into one set of labels, with one list of objects."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import zip_longest
from pathlib import Path

from histnet_mm.data.classes import is_background, is_ignored
from histnet_mm.data.faults import Fault
from histnet_mm.data.labels import KINDS, Kind, Labels, Shape
from histnet_mm.data.layout.words import shared_start
from histnet_mm.data.report import Report
from histnet_mm.data.text import counted, name_key
from histnet_mm.errors import InputError

EXPECTED_LAYOUT = """\
  mine/train/images/a.jpg     val/ and test/ alike; or images/train/a.jpg; or no splits at all
  mine/train/masks/a.png      with mine/classes.txt; or one of these:
  mine/train/labels/a.txt     YOLO, with mine/data.yaml
  mine/train/labels/a.xml     PASCAL VOC
  mine/train/labels/a.json    LabelMe
  mine/train/instances.json   COCO
  mine/train/captions.csv     captions, under the header image,caption"""


class Merged:
    """One ``Labels`` of each kind for an image. Two that differ make the folder ambiguous."""

    def __init__(self, found: Mapping[str, Iterable[Labels]]) -> None:
        self.labels: dict[Kind, dict[Path, Labels]] = {kind: {} for kind in KINDS}
        self.formats: dict[Path, str] = {}
        """The format of each label file."""
        self.claims: dict[Kind, dict[Path, dict[str, Path]]] = {kind: {} for kind in KINDS}
        """The splits that an image's label files are named after, with those files."""
        rivals: dict[tuple[Kind, Path], list[Labels]] = {}
        for name, items in found.items():
            for item in items:
                self.formats[item.source] = name
                first = self.labels[item.kind].setdefault(item.image, item)
                if item.split:
                    claims = self.claims[item.kind].setdefault(item.image, {})
                    claims[item.split] = item.source
                if first is not item and not _is_copy(first, item):
                    rivals.setdefault((item.kind, item.image), [first]).append(item)
        if rivals:
            raise InputError(self._ambiguity(rivals[min(rivals)], len(rivals)))

    def _ambiguity(self, readings: list[Labels], count: int) -> str:
        formats = [self.formats[item.source] for item in readings]
        lines = [f'\n  {name}: {item.source}' for name, item in zip(formats, readings, strict=True)]
        remedy = f'Pass over all but one, as with --ignore {shlex.quote(_pattern(*readings[-2:]))}.'
        if len(set(formats)) == len(formats):
            remedy = f'Choose one with {" or ".join(f"--format {name}" for name in formats)}.'
        return (
            f'The labels of {counted(count, "image")} can be read in several ways. '
            f'{readings[0].image} has:{"".join(lines)}\n{remedy} One set of labels looks like '
            f'this:\n{EXPECTED_LAYOUT}'
        )


def _is_copy(one: Labels, other: Labels) -> bool:
    """As when all.json lies beside train.json and val.json."""
    return not one.mask and (one.shapes, one.captions) == (other.shapes, other.captions)


def _pattern(kept: Labels, other: Labels) -> str:
    """Return what tells the other's label files from the kept one's."""
    if other.source.name == kept.source.name:
        return next((p for p in reversed(other.source.parts) if p not in kept.source.parts), '*')
    shared = shared_start(other.source.name, other.image.stem)
    return ('*' if shared else '') + other.source.name[shared:]


def object_classes(items: Collection[Labels], report: Report) -> tuple[list[str], list[int]]:
    """Return the classes of shapes, and their ids if the sources agree on some.

    Listed classes keep their order. Others follow by name, each as it is most often spelled.
    Shapes of a class that their own list lacks are reported and removed.
    """
    listed: dict[str, str] = {}
    ids: dict[str, set[int | None]] = defaultdict(set)
    spellings: Counter[str] = Counter()
    known: dict[tuple, set[str]] = {}
    for item in items:
        if (own := (*item.classes, *item.class_ids)) not in known:
            known[own] = {name_key(name) for name in item.classes}
            for name, class_id in zip_longest(item.classes, item.class_ids):
                listed.setdefault(name_key(name), name)
                ids[name_key(name)].add(class_id)
        if not item.classes:
            spellings.update(shape.name for shape in item.shapes or () if not _only_paints(shape))
        elif item.shapes:
            item.shapes = [s for s in item.shapes if _is_listed(s, known[own], item, report)]
    rarest_first = sorted(spellings, key=lambda name: (spellings[name], name))
    unlisted = {name_key(name): name for name in rarest_first if name_key(name) not in listed}
    agreed = {own_ids.pop(): key for key, own_ids in ids.items() if len(own_ids) == 1}
    numbers = sorted(number for number in agreed if number is not None)
    if len(numbers) == len(listed) and not unlisted:
        return [listed[agreed[number]] for number in numbers], numbers
    return [*listed.values(), *(unlisted[key] for key in sorted(unlisted, key=_naturally))], []


def _naturally(name: str) -> list[str]:
    """Put class_2 before class_10."""
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r'(\d+)', name)]


def _only_paints(shape: Shape) -> bool:
    """LabelMe's users cut holes with ``_background_`` and leave regions out with ``__ignore__``."""
    is_region = bool(shape.outline or shape.solid)
    return is_ignored(shape.name) or (is_region and is_background(shape.name))


def _is_listed(shape: Shape, keys: set[str], item: Labels, report: Report) -> bool:
    if name_key(shape.name) in keys or _only_paints(shape):
        return True
    detail = f'{item.source}: {shape.name!r} in {item.image.name} is not a class'
    report.add(Fault('Classes that are not listed', detail, 'Correct or list them.'), item.image)
    return False
