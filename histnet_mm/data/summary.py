"""Say what a prepared set holds: each split's images and each class's count."""

from collections import Counter
from collections.abc import Mapping, Sequence

from histnet_mm.data.prepared import VOID
from histnet_mm.data.text import counted, name_key
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


def summarize(writer: Writer) -> None:
    """Add the counts to the report, and warn of classes that cannot be learnt."""
    report = writer.report
    for (split, kind), images in writer.splits.items():
        report.found.append(f'{split} {kind}: {counted(len(images), "image")}')
    written = {split for split, _ in writer.splits}
    if 'val' in written and 'test' not in written:
        report.found.append(
            'There is no test split: scores will be those of the validation images.'
        )
    pixels: dict[str, Counter] = {}
    boxes: dict[str, Counter] = {}
    for (split, kind), images in writer.splits.items():
        if kind == 'masks' and split != 'trainval':
            pixels[split] = Counter()
            for image in images:
                pixels[split].update(writer.pixels[image])
        elif kind == 'instances' and split != 'trainval':
            shapes = (shape for image in images for shape in writer.objects(image))
            boxes[split] = Counter(None if s.ignore else name_key(s.name) for s in shapes)
    if pixels:
        rows = {name: label for label, name in enumerate(writer.info['classes'])}
        _tabulate(writer, 'pixels', rows, {'(void)': VOID}, pixels)
    if boxes:
        keys = {name: name_key(name) for name in writer.info['objects']}
        _tabulate(writer, 'boxes', keys, {'(difficult or crowd)': None}, boxes)


def _tabulate(
    writer: Writer,
    unit: str,
    classes: Mapping[str, object],
    ignored: Mapping[str, object],
    counts: Mapping[str, Counter],
) -> None:
    """``classes`` and ``ignored`` give each row's key in the splits' ``counts``."""
    total, report = sum(counts.values(), Counter()), writer.report
    rows = [[unit, *counts]]
    for name, key in {**classes, **{name: k for name, k in ignored.items() if total[k]}}.items():
        rows.append([name, *(f'{split[key]:,}' for split in counts.values())])
    report.found.append(_table(rows))
    if absent := [name for name, key in classes.items() if not total[key]]:
        report.warn(f'these classes have no {unit}', absent)
    train = counts.get('train', total)
    unseen = [name for name, key in classes.items() if not train[key]]
    if len(unseen) == len(classes):
        report.check(strict=True)
        raise InputError(
            f'The training images have no {unit} to learn from: there are none, or all are marked '
            f'as {next(iter(ignored)).strip("()")}. Check the labels.'
        )
    if unseen := [name for name in unseen if name not in absent]:
        report.warn(f'these classes have no {unit} in the training images', unseen)


def _table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *cells in rows:
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        lines.append('  '.join(['', name.ljust(widths[0]), *numbers]))
    return '\n'.join(lines)
