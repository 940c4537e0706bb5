"""All files in a user's sources, and what their folders say of them."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from histnet_mm.data.images import IMAGE_SUFFIXES, walk
from histnet_mm.data.layout.words import Role, read_name, shared_start
from histnet_mm.data.text import name_key


class Place(NamedTuple):
    """A folder, seen from the sources."""

    folders: tuple[str, ...]
    tags: tuple[str, ...]
    """Its splits and names, which ``Tile 1/masks`` shares with ``Tile 1/images`` alone."""
    split: str | None
    role: Role


def tags_of(folders: Sequence[str]) -> tuple[str, ...]:
    names = [read_name(folder) for folder in folders]
    return tuple(tag for name in names for tag in (name.rest, name.split) if tag)


class Tree:
    """List the sources once.

    Args:
        unpacked: The folder that holds the unpacked archives among ``roots``.
        ignore: Patterns of files and folders to pass over.
    """

    def __init__(
        self, roots: Sequence[Path], unpacked: Path | None = None, ignore: Sequence[str] = ()
    ) -> None:
        self.ignored: list[Path] = []
        self._folders: dict[Path, tuple[str, ...]] = {}
        files: dict[str, Path] = {}  # by absolute path, since sources may overlap
        patterns = [f'*/{name_key(pattern).strip("/")}/*' for pattern in ignore]
        for root, above in zip(roots, _leading_folders(roots, unpacked), strict=True):
            top = root if root.is_dir() else root.parent
            for path in _without_prepared_sets([*walk(root)], root) if top is root else [root]:
                if path.parent not in self._folders:
                    self._folders[path.parent] = *above, *path.parent.relative_to(top).parts
                name = '/'.join(['', *self._folders[path.parent], path.name, ''])
                if any(fnmatchcase(name_key(name), pattern) for pattern in patterns):
                    self.ignored.append(path)
                else:
                    files.setdefault(os.path.abspath(path), path)
        self.files = list(files.values())
        self.pictures = self.with_suffix(*IMAGE_SUFFIXES)
        pictured = [self._folders[folder] for folder in {path.parent for path in self.pictures}]
        # Folders above all pictures name the data set, as in face-masks/ or my-test/.
        self._title = pictured[0][: shared_start(*pictured)] if pictured else ()
        below = (name for folders in pictured for name in folders[len(self._title) :])
        self._has_train = any(read_name(name).split in ('train', 'trainval') for name in below)
        self._places = {folder: self._place(names) for folder, names in self._folders.items()}

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in suffixes]

    def parts(self, path: Path) -> tuple[str, ...]:
        """Return a path as seen from the sources, which is the same wherever they lie."""
        return *self._folders[path.parent], path.name

    def place(self, path: Path) -> Place:
        return self._places.get(path.parent) or Place((), (), None, Role.UNSAID)

    def adopt(self, path: Path, beside: Path) -> None:
        """Count a file that was taken out of another as lying beside it."""
        self._folders[path.parent] = self._folders[beside.parent]
        self._places[path.parent] = self.place(beside)

    def _place(self, folders: tuple[str, ...]) -> Place:
        """The innermost folder that names a split or a role decides it."""
        split, role = None, Role.UNSAID
        for depth, name in enumerate(map(read_name, folders), start=1):
            is_title = folders[:depth] == self._title[:depth]
            if name.split and (depth > 1 or not is_title):
                is_trusted = name.is_plain_split or (self._has_train and not is_title)
                split = name.split if is_trusted else split
            if name.role != Role.UNSAID and not is_title:
                role = name.role
        return Place(tuple(map(name_key, folders)), tags_of(folders), split, role)


def _leading_folders(roots: Sequence[Path], unpacked: Path | None) -> list[tuple[str, ...]]:
    """Name each source by as much of its path as tells it from the others."""
    tops = [Path(os.path.abspath(root if root.is_dir() else root.parent)) for root in roots]
    own = [
        top.parent.parts for root, top in zip(roots, tops, strict=True) if root.parent != unpacked
    ]
    shared = shared_start(*own)
    return [
        (Path(root.stem).name.removesuffix('.tar'),)
        if root.parent == unpacked
        else top.parts[shared:]
        for root, top in zip(roots, tops, strict=True)
    ]


def _without_prepared_sets(files: list[Path], root: Path) -> list[Path]:
    """``prepare folder .`` must not read what an earlier run wrote to ./data."""
    manifests = {path.parent for path in files if path.name == 'dataset.json'} - {root}
    prepared = {folder for folder in manifests if any(folder.glob('train.*.json'))}
    return [path for path in files if not prepared or prepared.isdisjoint(path.parents)]
