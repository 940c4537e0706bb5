"""Find the class list that applies to a label file."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from histnet_mm.data.class_formats import read_classes
from histnet_mm.data.classes import ClassList
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.layout.words import shared_start
from histnet_mm.data.text import read_bytes
from histnet_mm.errors import InputError

NAMES = (
    r'data(set)?\.ya?ml',
    r'.*\.ya?ml',
    r'classes\.txt',
    r'(label_?map|label_?colou?rs|_?class(es|_?dict|_?names|_?list)|codes)\.(txt|csv|tsv)',
    r'.*class_dict.*\.csv|.*\.names|_darknet\.labels',
    r'labels\.txt|label_names\.txt|(classes|notes)\.json',
)
"""Where a folder has several, the earliest counts."""


Use = Literal['masks', 'numbers', 'names']


class Distance(NamedTuple):
    is_aside: bool
    minus_shared_folders: int
    is_unsuited: bool
    rank: int


def _rank(path: Path) -> int | None:
    name = path.name.lower()
    rank = next((rank for rank, pattern in enumerate(NAMES) if re.fullmatch(pattern, name)), None)
    if rank == 1 and not re.search(rb'\bnames\W* *:', read_bytes(path)):
        return None
    return rank


class ClassFiles:
    """The nearest list counts, so that sources which number their classes differently agree.

    Args:
        given: A list that replaces all others.
    """

    def __init__(self, tree: Tree, given: Path | None) -> None:
        endings = '.txt', '.csv', '.tsv', '.yaml', '.yml', '.json', '.names', '.labels'
        ranks = {path: _rank(path) for path in tree.with_suffix(*endings)}
        self.ranks = {path: rank for path, rank in ranks.items() if rank is not None}
        self.tree, self.given = tree, read_classes(given) if given else None
        self.read: dict[Path, ClassList] = {}
        self._by_folder: dict[tuple[Path, Use], ClassList | None] = {}

    def nearest(self, label_file: Path, for_masks: bool = False) -> ClassList | None:
        return self._find(label_file, 'masks' if for_masks else 'numbers')

    def _find(self, label_file: Path, use: Use) -> ClassList | None:
        key = label_file.parent, use
        if not self.given and key not in self._by_folder:
            self._by_folder[key] = self._nearest(label_file, use)
        return self.given or self._by_folder[key]

    def objects(self, label_file: Path) -> list[str]:
        """Return the classes that a file which names its objects is held to, if any.

        Such a file needs no list, so only one in a folder above it counts.
        """
        classes = self._find(label_file, 'names')
        return classes.objects if classes else []

    def _nearest(self, label_file: Path, use: Use) -> ClassList | None:
        home = self.tree.place(label_file).folders

        def distance(path: Path) -> Distance:
            folders = self.tree.place(path).folders
            shared = shared_start(home, folders)
            is_yolos = self.ranks[path] < 2  # which has no background
            return Distance(
                len(folders) > shared, -shared, use == 'masks' and is_yolos, self.ranks[path]
            )

        least = min(map(distance, self.ranks), default=None)
        if not least or (use == 'names' and least.is_aside):
            return None
        paths = [path for path in self.ranks if distance(path) == least]
        for path in paths:
            self.read[path] = self.read.get(path) or read_classes(path)
            if self.read[path].entries != self.read[paths[0]].entries:
                raise InputError(
                    f'{paths[0]} and {path} list different classes, and either could be meant for '
                    f'{label_file}. Choose one with --classes.'
                )
        return self.read[paths[0]]
