"""SIFT Flow and Stanford Background."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from histnet_mm.data.archives import locate
from histnet_mm.data.classes import ClassList, Entry, parse_color
from histnet_mm.data.faults import Fault
from histnet_mm.data.labels import Labels
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.mask_set import MaskSet
from histnet_mm.data.splits import hold_out
from histnet_mm.data.text import read_lines
from histnet_mm.data.writer import Writer


def _classes(table: str) -> ClassList:
    words = table.split()
    colors = (parse_color(f'#{word}') for word in words[1::2])
    return ClassList(tuple(map(Entry, words[::2], colors)))


def _damaged(detail: str) -> Fault:
    return Fault('Damaged labels', detail, 'Unpack the data set again.')


SIFTFLOW = _classes("""
    awning e6194b  balcony f58231  bird ffe119  boat ff5a36  bridge 8b5a8c  building b5651d
    bus ffb000  car d7263d  cow 5c3317  crosswalk f5f5f5  desert edc9af  door 800000
    fence c08081  field b8c45a  grass 7ccd4b  moon fffac8  mountain 7a6a53  person f032e6
    plant 3cb371  pole 404040  river 46b5d1  road 707078  rock a39887  sand f4dc9a
    sea 1f5fa8  sidewalk bdbdc6  sign 911eb4  sky a6d8ff  staircase dcbeff  streetlight ff8fab
    sun ffd700  tree 1e6b2f  window 42f4e0
""")
STANFORD = _classes("""
    sky a6d8ff  tree 1e6b2f  road 707078  grass 7ccd4b  water 1f5fa8  building b5651d
    mountain 7a6a53  foreground d7263d
""")


def prepare_siftflow(roots: Sequence[Path], writer: Writer) -> None:
    """Keep the official 200 test images, and hold out a tenth of the rest for validation."""
    images = FileIndex.of(locate(roots, 'Images'))
    masks = FileIndex.of(locate(roots, 'SemanticLabels'), ('.mat',))
    test_list = locate(roots, 'TestSet1.txt')
    test = sorted({images.find(name, test_list) for name in read_lines(test_list)})
    reader = MaskSet(void=[0]).reader(SIFTFLOW)

    def labels(image: Path) -> np.ndarray:
        path = masks.find(image.stem, image)
        try:
            return reader.from_values(loadmat(path, variable_names=['S'])['S'], path)
        except (KeyError, MatReadError, OSError) as error:
            raise _damaged(f'{path} holds no label array S') from error

    _write_splits(writer, SIFTFLOW, sorted(set(images.files) - set(test)), test, labels)


def prepare_stanford(roots: Sequence[Path], writer: Writer) -> None:
    """There is no official split, so draw a seeded one of the paper's sizes: 572 and 143."""
    masks = locate(roots, 'labels/*.regions.txt').parent
    images = FileIndex.of(masks.parent / 'images')
    reader = MaskSet(void=[-1]).reader(STANFORD)

    def labels(image: Path) -> np.ndarray:
        path = masks / f'{image.stem}.regions.txt'
        lines = read_lines(path)
        try:
            values = np.loadtxt(lines, dtype=int, ndmin=2)
        except ValueError as error:
            raise _damaged(f'{path} is not a grid of integers') from error
        return reader.from_values(np.maximum(values, -1), path)

    _write_splits(writer, STANFORD, *hold_out(images.files, len(images.files) // 5), labels)


def _write_splits(
    writer: Writer,
    classes: ClassList,
    trainval: list[Path],
    test: list[Path],
    labels: Callable[[Path], np.ndarray],
) -> None:
    writer.set_classes([e.name for e in classes.entries], [e.color for e in classes.entries])
    writer.store(Labels(path, path, mask=partial(labels, path)) for path in trainval + test)
    train, val = hold_out(trainval, max(1, len(trainval) // 10))
    for split, members in dict(train=train, val=val, trainval=trainval, test=test).items():
        writer.write(split, 'masks', members)
