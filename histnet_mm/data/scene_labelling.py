"""SIFT Flow and Stanford Background."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError
from tqdm import tqdm

from histnet_mm.data.archives import locate
from histnet_mm.data.classes import Classes
from histnet_mm.data.images import FileIndex
from histnet_mm.data.masks import MaskReader
from histnet_mm.data.splits import hold_out
from histnet_mm.data.text import read_lines
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


def _classes(table: str) -> Classes:
    words = table.split()
    colors = map(bytes.fromhex, words[1::2])
    return Classes(words[::2], [(red, green, blue) for red, green, blue in colors])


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
    images = FileIndex(locate(roots, 'Images'))
    masks = FileIndex(locate(roots, 'SemanticLabels'), ('.mat',))
    test_list = locate(roots, 'TestSet1.txt')
    test = sorted({images.find(name, test_list) for name in read_lines(test_list)})
    reader = MaskReader(SIFTFLOW, void=0)

    def labels(image: Path) -> np.ndarray:
        path = masks.find(image.stem, image)
        try:
            return reader.from_values(loadmat(path, variable_names=['S'])['S'], path)
        except (KeyError, MatReadError, OSError) as error:
            raise InputError(f'{path} holds no label array S. Unpack it again.') from error

    writer.set_classes(*SIFTFLOW)
    _write_splits(writer, sorted(set(images.files) - set(test)), test, labels)


def prepare_stanford(roots: Sequence[Path], writer: Writer) -> None:
    """There is no official split, so draw a seeded one of the paper's sizes: 572 and 143."""
    masks = locate(roots, 'labels/*.regions.txt').parent
    images = FileIndex(masks.parent / 'images')
    reader = MaskReader(STANFORD, void=-1)

    def labels(image: Path) -> np.ndarray:
        path = masks / f'{image.stem}.regions.txt'
        lines = read_lines(path)
        try:
            values = np.loadtxt(lines, dtype=int, ndmin=2)
        except ValueError as error:
            raise InputError(f'{path} is not a grid of integers: {error}') from error
        return reader.from_values(np.maximum(values, -1), path)

    writer.set_classes(*STANFORD)
    _write_splits(writer, *hold_out(images.files, len(images.files) // 5), labels)


def _write_splits(
    writer: Writer, trainval: list[Path], test: list[Path], labels: Callable[[Path], np.ndarray]
) -> None:
    paths = tqdm(trainval + test, 'masks', unit='image', leave=False)
    rows = {path: writer.add_mask(path, labels(path)) for path in paths}
    train, val = hold_out(trainval, max(1, len(trainval) // 10))
    for split, members in dict(train=train, val=val, trainval=trainval, test=test).items():
        writer.write(split, 'masks', [rows[path] for path in members])
