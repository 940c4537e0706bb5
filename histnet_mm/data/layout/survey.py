"""What readers are told about a user's files."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from histnet_mm.data.layout.class_files import ClassFiles
from histnet_mm.data.layout.index import FileIndex, missing_image
from histnet_mm.data.layout.lists import VOC_LIST_FOLDERS, Listing, Row, find_listed, list_files
from histnet_mm.data.layout.mask_files import NO_IMAGE, pair_masks
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.layout.words import read_name
from histnet_mm.data.report import Report
from histnet_mm.data.text import read_json


class Layout:
    """The images, masks, lists and class files in a tree.

    Args:
        scratch: A folder for images that have to be taken out of label files.
        classes: A class list that replaces those in the tree.
    """

    def __init__(self, tree: Tree, report: Report, scratch: Path, classes: Path | None) -> None:
        self.tree, self.report, self.scratch = tree, report, scratch
        self.class_files = ClassFiles(tree, classes)
        self.listings: list[Listing] = []
        self._json_keys: dict[Path, frozenset[str]] = {}
        pictures = FileIndex(tree, tree.pictures)
        lists = dict(list_files(tree, pictures, report))
        listed = self._listed_masks(lists, pictures)
        others = [path for path in tree.pictures if path not in listed]
        images, pairs = pair_masks(tree, others, report)
        settled = set(listed.values())
        self.masks = [(image, mask) for mask, image in listed.items()]
        """(image, mask) pairs. A list's second column overrules the files' names."""
        self.masks += [(image, mask) for image, mask in pairs if image not in settled]
        self.images = FileIndex(tree, images)
        for path, rows in lists.items():
            self.add_list(path, rows, read_name(path.stem).split or 'train')

    def _listed_masks(self, lists: dict[Path, list[Row]], pictures: FileIndex) -> dict[Path, Path]:
        """Return each mask's image."""
        images = {}
        for path, rows in lists.items():
            for image_name, mask_name in rows:
                image = None
                with self.report.catching():
                    image = pictures.get(image_name, path) if mask_name else None
                with self.report.catching(image):
                    if image and mask_name:
                        mask = pictures.get(mask_name, path, is_mask=True)
                        if not mask or mask == image:
                            raise missing_image(mask_name, path)
                        images[mask] = image
        return images

    def add_list(self, path: Path, rows: list[Row], split: str) -> None:
        images = []
        for row in rows:
            with self.report.catching():
                if image := find_listed(row.image, path, self.images):
                    images.append(image)
        kind = VOC_LIST_FOLDERS.get(path.parent.name.lower())
        self.listings.append(Listing(split, path, images, kind))

    def add_image(self, content: bytes, beside: Path) -> Path:
        """Save an image that a label file holds, and count it as lying beside that file."""
        image = self.scratch.joinpath('inside', *self.tree.place(beside).folders, beside.name)
        image.parent.mkdir(parents=True, exist_ok=True)
        image.write_bytes(content)
        self.tree.adopt(image, beside)
        return image

    def sidecars(self, suffix: str) -> dict[Path, Path]:
        """Return the files with this ending that are named after an image, and their images."""
        taken = {*self.class_files.ranks, *(listing.source for listing in self.listings)}
        images, orphans = {}, []
        for path in self.tree.with_suffix(suffix):
            with self.report.catching():
                if path in taken:
                    continue
                if image := self.images.partner(path):
                    images[path] = image
                else:
                    orphans.append(path)
        folders = {path.parent for path in images}
        self.report.unused |= {path: NO_IMAGE for path in orphans if path.parent in folders}
        return images

    def json_files(self, *keys: str) -> Iterator[tuple[Path, dict[str, Any]]]:
        """Yield the JSON objects that have any of these keys, one at a time."""
        for path in self.tree.with_suffix('.json'):
            is_ruled_out = path in self._json_keys and self._json_keys[path].isdisjoint(keys)
            if is_ruled_out or path in self.class_files.ranks:
                continue
            content = image = None
            with self.report.catching():
                image = self.images.partner(path)
            with self.report.catching(image):
                content = read_json(path)
            content = content if isinstance(content, dict) else {}
            self._json_keys[path] = _interned(frozenset(content))
            if content.keys() & keys:
                yield path, content


@lru_cache(maxsize=64)
def _interned(keys: frozenset[str]) -> frozenset[str]:
    """Thousands of files have the same keys: keep one copy."""
    return keys
