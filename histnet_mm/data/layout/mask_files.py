"""Tell masks from images. Names only suggest: a mask must also have an image to belong to."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from histnet_mm.data.faults import Fault
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.layout.words import Role, role_in_stem
from histnet_mm.data.report import Report

NO_IMAGE = 'labels whose image is missing'


def pair_masks(
    tree: Tree, pictures: Sequence[Path], report: Report
) -> tuple[list[Path], list[tuple[Path, Path]]]:
    """Return the images, and the (image, mask) pairs."""
    roles = {path: _role(tree, path) for path in pictures}
    # seg_train/ holds images if it is seg_train_masks/ that holds the masks.
    for least in (Role.PERHAPS_MASK, Role.MASK):
        images = FileIndex(tree, [path for path in pictures if roles[path] < least])
        suspects = defaultdict(list)
        for path in pictures:
            if roles[path] >= least:
                suspects[path.parent].append(path)
        pairs, masks = [], set()
        for paths in suspects.values():
            partners = [_partner(images, path) for path in paths]
            # Among images, a few names such as mask_1.png prove nothing.
            needed = 1 if tree.place(paths[0]).role >= least else len(paths) / 2
            if len(paths) - partners.count(None) < needed:
                continue
            masks.update(paths)
            for path, partner in zip(paths, partners, strict=True):
                if roles[path] == Role.OTHER:
                    report.unused[path] = 'instance masks or previews'
                elif isinstance(partner, Fault):
                    report.add(partner)
                elif partner:
                    pairs.append((partner, path))
                else:
                    report.unused[path] = NO_IMAGE
        if masks:
            break
    return [path for path in pictures if path not in masks], pairs


def _role(tree: Tree, path: Path) -> Role:
    """A lossless picture's own name counts too, as in ``a_mask.png`` beside ``a.jpg``."""
    by_folder = tree.place(path).role
    if path.suffix.lower() in ('.jpg', '.jpeg', '.jfif'):
        return by_folder
    by_name = role_in_stem(path.stem)
    return max(by_folder, by_name) if by_name > Role.UNSAID else by_folder


def _partner(images: FileIndex, mask: Path) -> Path | Fault | None:
    try:
        return images.partner(mask, is_mask=True)
    except Fault as fault:
        return fault
