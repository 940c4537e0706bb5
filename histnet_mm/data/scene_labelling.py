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
from histnet_mm.data.text import read_lines
from histnet_mm.data.writer import Writer, hold_out
from histnet_mm.errors import InputError

SIFTFLOW_CLASSES = (
    'awning balcony bird boat bridge building bus car cow crosswalk desert door fence field grass '
    'moon mountain person plant pole river road rock sand sea sidewalk sign sky staircase '
    'streetlight sun tree window'
).split()
STANFORD_CLASSES = 'sky tree road grass water building mountain foreground'.split()


def prepare_siftflow(roots: Sequence[Path], writer: Writer) -> None:
    """Keep the official 200 test images, and hold out a tenth of the rest for validation."""
    images = FileIndex(locate(roots, 'Images'))
    masks = FileIndex(locate(roots, 'SemanticLabels'), ('.mat',))
    test_list = locate(roots, 'TestSet1.txt')
    test = sorted({images.find(name, test_list) for name in read_lines(test_list)})
    reader = MaskReader(Classes(SIFTFLOW_CLASSES), void=0)

    def labels(image: Path) -> np.ndarray:
        path = masks.find(image.stem, image)
        try:
            return reader.from_values(loadmat(path, variable_names=['S'])['S'], path)
        except (KeyError, MatReadError, OSError) as error:
            raise InputError(f'{path} holds no label array S. Unpack it again.') from error

    writer.set_classes(SIFTFLOW_CLASSES)
    _write_splits(writer, sorted(set(images.files) - set(test)), test, labels)


def prepare_stanford(roots: Sequence[Path], writer: Writer) -> None:
    """There is no official split, so draw a seeded one of the paper's sizes: 572 and 143."""
    masks = locate(roots, 'labels/*.regions.txt').parent
    images = FileIndex(masks.parent / 'images')
    reader = MaskReader(Classes(STANFORD_CLASSES), void=-1)

    def labels(image: Path) -> np.ndarray:
        path = masks / f'{image.stem}.regions.txt'
        lines = read_lines(path)
        try:
            values = np.loadtxt(lines, dtype=int, ndmin=2)
        except ValueError as error:
            raise InputError(f'{path} is not a grid of integers: {error}') from error
        return reader.from_values(np.maximum(values, -1), path)

    writer.set_classes(STANFORD_CLASSES)
    _write_splits(writer, *hold_out(images.files, len(images.files) // 5), labels)


def _write_splits(
    writer: Writer, trainval: list[Path], test: list[Path], labels: Callable[[Path], np.ndarray]
) -> None:
    paths = tqdm(trainval + test, 'masks', unit='image', leave=False)
    rows = {path: writer.add_mask(path, labels(path)) for path in paths}
    train, val = hold_out(trainval, max(1, len(trainval) // 10))
    for split, members in dict(train=train, val=val, trainval=trainval, test=test).items():
        writer.write(split, 'masks', [rows[path] for path in members])
