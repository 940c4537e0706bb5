"""Find the file that a name stands for, however a list or a label file spells it."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from histnet_mm.data.faults import Fault
from histnet_mm.data.images import IMAGE_SUFFIXES
from histnet_mm.data.layout.tree import Tree, tags_of
from histnet_mm.data.layout.words import bare_stem, read_name, shared_start, without_last_mark
from histnet_mm.data.text import name_key

Table = dict[tuple[str, str | None], list[Path]]
"""Files by stem and by each tag of their folder, so that many namesakes cost no search."""
_UPLOAD_PREFIX = re.compile(r'^[0-9a-f]{8}(-|__)')  # Label Studio adds it to each file's name


def missing_image(name: str, named_in: object) -> Fault:
    detail = f'{named_in} names {name!r}, which is not there'
    return Fault('Missing images', detail, 'Add such images or unlist them.')


class FileIndex:
    """Names match in any case, with any ending or slash, and below any other machine's folders."""

    def __init__(self, tree: Tree, files: Sequence[Path]) -> None:
        self.tree, self.files = tree, files
        self._by_path = {os.path.normpath(path): path for path in files}
        self._by_stem = self._table(name_key)
        self._tags = {tag for _, tag in self._by_stem}

    @classmethod
    def of(cls, folder: Path, suffixes: Sequence[str] = IMAGE_SUFFIXES) -> 'FileIndex':
        tree = Tree([folder])
        return cls(tree, tree.with_suffix(*suffixes))

    def _table(self, key: Callable[[str], str]) -> Table:
        table: Table = defaultdict(list)
        for path in self.files:
            stem = key(path.stem)
            for tag in {None, *self.tree.place(path).tags}:
                table[stem, tag].append(path)
        return table

    @cached_property
    def _by_bare_stem(self) -> Table:
        return self._table(bare_stem)

    def has(self, name: str) -> bool:
        """Whether any file, in whichever folder, has that name."""
        return any((stem, None) in self._by_stem for stem in _stems(re.split(r'[/\\]', name)[-1]))

    def get(self, name: str, named_in: Path, is_mask: bool = False) -> Path | None:
        """Return the file that ``named_in`` means by ``name``."""
        name = name.replace('\\', '/')
        if exact := self._by_path.get(os.path.normpath(os.path.join(named_in.parent, name))):
            return exact
        for spelling in dict.fromkeys([name, unquote(name).rpartition('?d=')[2]]):
            *folders, file_name = spelling.split('/')
            if found := self._fitting(self._by_stem, _stems(file_name), named_in, folders):
                return self._choose(found, name, named_in, folders, is_mask)
        return None

    def find(self, name: str, named_in: Path, is_mask: bool = False) -> Path:
        if not (path := self.get(name, named_in, is_mask)):
            raise missing_image(name, named_in)
        return path

    def partner(self, label_file: Path, is_mask: bool = False) -> Path | None:
        """Return the image that a label file is named after. A mask may add words to the name."""
        stems = _stems(label_file.stem)
        if is_mask:
            stems.append(without_last_mark(label_file.stem))
        found = self._fitting(self._by_stem, stems, label_file)
        if is_mask and not found:
            found = self._fitting(self._by_bare_stem, [bare_stem(label_file.stem)], label_file)
        return self._choose(found, label_file.stem, label_file) if found else None

    def _fitting(
        self, table: Table, stems: Iterable[str], near: Path, folders: Sequence[str] = ()
    ) -> list[Path]:
        """Labels of one split or scene never get an image of another, though theirs is missing."""
        home = self.tree.place(near)
        written = [tag for tag in tags_of(folders[-2:]) if tag in self._tags]
        required = self._tags.intersection(home.tags).union(written[-1:])
        for stem in stems:
            fewest = min((table.get((stem, tag), []) for tag in required | {None}), key=len)
            places = ((path, self.tree.place(path)) for path in fewest)
            if found := [
                path
                for path, place in places
                if required.issubset(place.tags) and home.split in (None, place.split or home.split)
            ]:
                return found
        return []

    def _choose(
        self,
        found: list[Path],
        name: str,
        near: Path,
        folders: Sequence[str] = (),
        is_mask: bool = False,
    ) -> Path:
        if len(found) == 1:
            return found[0]
        home, written = self.tree.place(near), [name_key(folder) for folder in reversed(folders)]

        def fit(path: Path) -> tuple:
            place = self.tree.place(path)
            return (
                # Folders count from the inside out, because a list may start from any folder above.
                shared_start(written, place.folders[::-1]),
                not folders and path.parent == near.parent,
                place.split is not None and place.split == read_name(near.stem).split,
                place.role if is_mask else -place.role,
                place.tags == home.tags + tags_of(folders),
                name.endswith(path.name),
            )

        best, second, *_ = sorted(found, key=fit, reverse=True)
        if fit(best) == fit(second):
            raise Fault(
                'Names that fit two images',
                f'{near}: {name!r} could be {best} or {second}',
                'Rename one of the two, or pass it over with --ignore.',
            )
        return best


def _stems(file_name: str) -> list[str]:
    key = name_key(file_name)
    stem, suffix = os.path.splitext(key)
    stems = [stem, key] if suffix in IMAGE_SUFFIXES else [key]
    return [*dict.fromkeys([*stems, _UPLOAD_PREFIX.sub('', stems[0])])]
