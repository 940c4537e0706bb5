"""Choose each split's images, and give a reason for every file that is not used."""

from collections.abc import Collection, Mapping
from pathlib import Path

from histnet_mm.data.faults import Fault
from histnet_mm.data.labels import Kind, Labels
from histnet_mm.data.layout.splitting import Splitter
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.merging import Merged

Splits = dict[str, list[Path]]
UNLISTED = 'images in no split list'
UNLABELLED = 'images without labels'


def select(layout: Layout, merged: Merged, strict_formats: Collection[str]) -> dict[Kind, Splits]:
    """Return each kind's splits.

    Args:
        strict_formats: Those in which a missing label file is a fault, and not a choice.
    """
    report = layout.report
    splitters = {kind: Splitter(layout, kind) for kind, items in merged.labels.items() if items}
    selected: dict[Kind, Splits] = {}
    for kind, splitter in splitters.items():
        splits: Splits = {}
        for image in sorted(merged.labels[kind], key=layout.tree.parts):
            with report.catching(image):
                if split := splitter.split_of(image, merged.claims[kind].get(image, {})):
                    splits.setdefault(split, []).append(image)
        if len(splits) == 1 and not splitter.listings:  # a lone test/ is just a folder's name
            splits = {'train': splits.popitem()[1]}
        selected[kind] = splits

    unlisted = {
        image
        for image in layout.images.files
        if all(
            splitter.leaves_out(image, merged.claims[kind].get(image, {}))
            for kind, splitter in splitters.items()
        )
    }
    report.unused |= dict.fromkeys(unlisted, UNLISTED)
    report.retract(lambda _, image: image in unlisted)
    strict_folders = {
        item.image.parent
        for items in merged.labels.values()
        for item in items.values()
        if merged.formats[item.source] in strict_formats
    }
    faulty = {image for _, image in report.faults}
    for image in layout.images.files:
        kinds = [kind for kind in splitters if image in merged.labels[kind]]
        if image in unlisted or image in faulty:
            continue
        if not kinds:
            is_due = image.parent in strict_folders
            if detail := _lack_of_labels(image, splitters, selected, is_due):
                report.add(Fault('Images without labels', detail, 'Label or remove them.'), image)
            else:
                report.unused[image] = UNLABELLED
            continue
        for kind, splitter in splitters.items():
            if kind not in kinds and not splitter.leaves_out(image, {}):
                report.warn(f'these images have other labels, but no {kind}', [image])
    return selected


def _lack_of_labels(
    image: Path, splitters: Mapping[Kind, Splitter], selected: Mapping[Kind, Splits], is_due: bool
) -> str | None:
    """Describe the fault. A whole split without labels is none: benchmarks keep some back."""
    detail = f'{image} has no labels' if is_due else None
    for kind, splitter in splitters.items():
        for split, source in splitter.listed.get(image, {}).items():
            is_labelled = split.replace('trainval', 'train') in selected[kind]
            detail = f'{image} has no labels, though {source} lists it' if is_labelled else None
    return detail


def account_for_files(
    layout: Layout, merged: Merged, stored: Mapping[Kind, Mapping[Path, Labels]]
) -> None:
    """Call this last: whatever has no reason yet gets one."""
    report, tree = layout.report, layout.tree
    used = {*layout.class_files.read, *(listing.source for listing in layout.listings)}
    used.update(
        path for items in stored.values() for i in items.values() for path in (i.image, i.source)
    )
    if given := layout.class_files.given:
        used.update(path for path in layout.class_files.ranks if path.samefile(given.source or ''))
    images, masks = set(layout.images.files), {mask for _, mask in layout.masks}
    report.unused |= dict.fromkeys(tree.ignored, 'passed over by --ignore')
    for path in tree.files:
        if path in used:
            report.unused.pop(path, None)
        elif path in images:
            report.unused.setdefault(path, 'images left out by --skip-bad')
        elif path in merged.formats or path in masks:
            report.unused.setdefault(path, 'labels that repeat others, or of unused images')
        elif path in layout.class_files.ranks:
            report.unused.setdefault(path, 'class lists that were not needed')
        else:
            report.unused.setdefault(path, 'not read as an image, labels or a list')
