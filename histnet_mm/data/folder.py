"""A user's own data: find the layout, read the labels, check everything, and write the splits."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from histnet_mm.data.formats import Context, Format, all_formats
from histnet_mm.data.labels import Kind, Labels
from histnet_mm.data.layout.splitting import HoldOut, hold_out_validation
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.legend import Void
from histnet_mm.data.mask_set import MaskSet
from histnet_mm.data.merging import EXPECTED_LAYOUT, Merged, object_classes
from histnet_mm.data.prepared import VOID
from histnet_mm.data.report import Report, some
from histnet_mm.data.selection import Splits, account_for_files, select
from histnet_mm.data.shapes import Painter
from histnet_mm.data.text import counted, name_key
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


@dataclass(frozen=True)
class FolderOptions:
    """See ``prepare``."""

    classes: Path | None = None
    void: Sequence[Void] = ()
    formats: Sequence[str] = ()
    ignore: Sequence[str] = ()
    hold_out: HoldOut | None = None


def prepare_folder(roots: Sequence[Path], writer: Writer, options: FolderOptions) -> None:
    report, formats = writer.report, _chosen_formats(options.formats)
    tree = Tree(roots, writer.scratch, options.ignore)
    layout, masks = Layout(tree, report, writer.scratch, options.classes), MaskSet(options.void)
    merged = Merged(
        {name: each.read(Context(layout, report, masks)) for name, each in formats.items()}
    )
    if not merged.formats:
        report.check(strict=True)
        raise InputError(_nothing_found(roots, layout))
    strict = {name for name, each in formats.items() if each.EVERY_IMAGE}
    splits = select(layout, merged, strict)
    chosen = {
        kind: [merged.labels[kind][image] for images in own.values() for image in images]
        for kind, own in splits.items()
    }

    painter = None
    if 'instances' in chosen:
        writer.set_objects(*object_classes(chosen['instances'], report))
        if 'masks' not in chosen:
            painter = _painter(chosen['instances'], writer.info['objects'], report)
    writer.images.parts_of = tree.parts
    writer.store([item for items in chosen.values() for item in items], painter)
    masks.check(report)
    report.check()

    if painter:
        writer.set_classes(painter.classes)
        splits = {'masks': splits['instances'], **splits}
    elif 'masks' in splits:
        writer.set_classes(masks.names, masks.palette())
    titles = sorted({formats[name].TITLE for name in merged.formats.values()}, key=str.lower)
    report.found.insert(0, f'Format: {", ".join(titles)}')
    if layout.class_files.read:
        report.found.insert(1, f'Classes:{some(sorted(layout.class_files.read))}')
    _write_splits(writer, splits, options.hold_out)
    account_for_files(layout, merged, writer.labels)


def _chosen_formats(names: Sequence[str]) -> dict[str, Format]:
    formats = all_formats()
    if unknown := [name for name in names if name not in formats]:
        raise InputError(f'There is no format {unknown[0]!r}. Choose from {", ".join(formats)}.')
    return {name: each for name, each in formats.items() if name in names or not names}


def _nothing_found(roots: Sequence[Path], layout: Layout) -> str:
    endings = Counter(path.suffix.lower() or 'no ending' for path in layout.tree.files)
    held = ', '.join(f'{count:,} {ending}' for ending, count in endings.most_common(6))
    return (
        f'Found no images with labels in{some(roots)}, which has {held or "no"} files. If the '
        f'labels were exported without their images, give both. A set looks like this:\n'
        f'{EXPECTED_LAYOUT}'
    )


def _painter(items: Collection[Labels], objects: Sequence[str], report: Report) -> Painter | None:
    """Outlines give masks too, unless they are the exception in a set of boxes."""
    shapes = [shape for item in items for shape in item.shapes or ()]
    outlined = sum(bool(shape.outline) for shape in shapes)
    bare = sum(not (shape.outline or shape.solid) for shape in shapes)
    painter = Painter(objects)
    if not outlined:
        return None
    if 2 * outlined < len(shapes):
        report.warn(
            f'no masks were made: only {outlined:,} of {len(shapes):,} objects have an outline'
        )
    elif not 2 <= len(painter.classes) <= VOID:
        report.warn(f'no masks were made: they take 2 to {VOID} classes, with the background')
    else:
        if bare:
            report.warn(
                f'the boxes of {counted(bare, "object")} without an outline are void in the masks'
            )
        return painter
    return None


def _write_splits(writer: Writer, splits: Mapping[Kind, Splits], by: HoldOut | None) -> None:
    """Hold out the same images for every task, so that none trains on another's validation."""

    def classes_in(image: Path) -> set:
        shapes = writer.objects(image) if image in writer.labels['instances'] else ()
        return {*writer.pixels.get(image, ()), *(name_key(shape.name) for shape in shapes)} - {VOID}

    held: set[Path] = set()
    for kind, own in splits.items():
        own = {
            split: [i for i in images if i in writer.labels[kind]] for split, images in own.items()
        }
        if 'val' not in own and (pool := own.get('train')):
            if held.isdisjoint(pool):
                held |= hold_out_validation(pool, by, classes_in, writer.report)
            own['train'] = [image for image in pool if image not in held]
            own['val'] = [image for image in pool if image in held]
        for split in ('train', 'val', 'test'):
            if split == 'train' or split in own:
                writer.write(split, kind, own.get(split, ()))
