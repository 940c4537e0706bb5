"""Decide which split each image is in, and hold out validation images where none are named."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Literal

from histnet_mm.data.faults import Fault
from histnet_mm.data.labels import Kind
from histnet_mm.data.layout.lists import Listing
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.layout.words import Role, read_name
from histnet_mm.data.report import Report
from histnet_mm.data.splits import hold_out, shuffled

HoldOut = Literal['images', 'folders']
FEWEST_FOLDERS = 4


class Splitter:
    """Lists decide first, then the label file's name, and then the folders' names."""

    def __init__(self, layout: Layout, kind: Kind) -> None:
        self.tree, self.report = layout.tree, layout.report
        own = [listing for listing in layout.listings if listing.kind in (kind, None)]
        self.listings = [listing for listing in own or layout.listings if listing.images]
        self.listed: dict[Path, dict[str, Path]] = defaultdict(dict)
        """Each image's splits, with the file that says so."""
        for listing in self.listings:
            for image in listing.images:
                self.listed[image].setdefault(listing.split, listing.source)
        self._drop_repeat('val', of='train')
        self._drop_repeat('test', of='train')
        self._named = {split for splits in self.listed.values() for split in splits}
        self._scopes = tuple(_scope(each) for each in self.listings if 'train' in each.split)

    def _drop_repeat(self, split: str, of: str) -> None:
        """Sample configs often validate on their training images."""
        both = [(split in splits, of in splits) for splits in self.listed.values()]
        if (True, True) in both and all(one == other for one, other in both):
            self.report.warn(
                f'the {split} images are the same as the {of} images, so that list is not used'
            )
            for splits in self.listed.values():
                splits.pop(split, None)

    def split_of(self, image: Path, claims: Mapping[str, Path]) -> str | None:
        """Return None for an image that the lists leave out.

        Args:
            claims: The splits that its label files are named after, with those files.
        """
        if self.leaves_out(image, claims):
            return None
        if splits := self.listed.get(image) or claims:
            return self._settle(image, splits)
        split = self.tree.place(image).split
        return split if split in ('val', 'test') else 'train'

    def leaves_out(self, image: Path, claims: Collection[str]) -> bool:
        """Beside a training list, only a split that has no list may be given in another way."""
        if image in self.listed or not self._scopes:
            return False
        if {'val', 'test'}.intersection(claims or [self.tree.place(image).split]) - self._named:
            return False
        return os.path.abspath(image).startswith(self._scopes)

    def _settle(self, image: Path, splits: Mapping[str, Path]) -> str:
        held = [split for split in ('val', 'test') if split in splits]
        if held and 'train' in splits:
            detail = f'{image} is in {splits["train"].name} and {splits[held[0]].name}'
            raise Fault('Images in two splits', detail, 'Keep each image in one split.')
        if len(held) == 2:
            self.report.warn('images that are in both val and test count as val alone')
        return held[0] if held else 'train'


def _scope(listing: Listing) -> str:
    """A list speaks for the folder that holds it and its images, and not for other sources."""
    folders = {path.parent for path in (listing.source, *listing.images)}
    return os.path.join(os.path.commonpath([os.path.abspath(folder) for folder in folders]), '')


def hold_out_validation(
    images: Sequence[Path],
    by: HoldOut | None,
    classes_in: Callable[[Path], Collection],
    report: Report,
) -> set[Path]:
    """Choose a seeded tenth of the images, or whole folders that make up at least a tenth.

    Tiles or frames from one folder are alike, so validating on some while training on the others
    flatters a model. Folders are therefore the default for a set that is made of several, each
    with its own ``images``.
    """
    count = len(images) // 10 or 1
    folders = defaultdict(list)
    for image in images:
        folders[image.parent].append(image)
    are_parts = all(read_name(folder.name).role == Role.IMAGE for folder in folders)
    if by == 'folders' or (by is None and are_parts and len(folders) >= FEWEST_FOLDERS):
        classes = {
            f: {c for path in paths for c in classes_in(path)} for f, paths in folders.items()
        }
        most = len(images) - 1 if by else len(images) // 3
        if chosen := _whole_folders(folders, classes, count, most):
            names = ', '.join(map(str, sorted(chosen)))
            report.found.append(f'No validation split was given, so it is all of {names}.')
            return {image for folder in chosen for image in folders[folder]}
        if by:
            report.obstacles.append(
                'No folder can be held out: training would lose a class or all its images. Name '
                'the validation images in val.txt, or pass --hold-out images.'
            )
    report.found.append('No validation split was given, so it is a seeded tenth of the images.')
    if len(folders) > 1 and by is None:
        report.found.append('To keep the images of each folder together, pass --hold-out folders.')
    return set(hold_out(images, count)[1])


def _whole_folders(
    folders: Mapping[Path, list[Path]], classes: Mapping[Path, set], least: int, most: int
) -> list[Path]:
    """Take folders in a seeded order, passing over any that has the last example of a class."""
    holders = Counter(name for names in classes.values() for name in names)
    chosen, size = [], 0
    for folder in shuffled([*folders]):
        fits = size + len(folders[folder]) <= most
        if size < least and fits and all(holders[name] > 1 for name in classes[folder]):
            chosen.append(folder)
            size += len(folders[folder])
            holders.subtract(classes[folder])
    return chosen
