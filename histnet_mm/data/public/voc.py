"""PASCAL VOC 2007 and 2012, with SBD's extra masks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from histnet_mm.data.archives import locate, locate_all
from histnet_mm.data.formats.masks import VOC_CLASSES
from histnet_mm.data.formats.voc import VOC_OBJECTS, read_file
from histnet_mm.data.labels import Kind, Labels
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.mask_set import MaskSet
from histnet_mm.data.merging import object_classes
from histnet_mm.data.text import read_lines
from histnet_mm.data.writer import Writer


def prepare_voc(roots: Sequence[Path], writer: Writer, year: int) -> None:
    """Write each split that is listed. SBD's masks join ``train``, less VOC's held-out images."""
    locate(roots, f'VOC{year}')
    sbd = next((path.parent for path in locate_all(roots, 'dataset/cls/*.mat')), None)
    writer.frame = writer.frame or 'stored'
    for folder in sorted({path.resolve() for path in locate_all(roots, f'VOC{year}')}):
        _prepare_folder(folder, sbd, writer)


def _prepare_folder(folder: Path, sbd: Path | None, writer: Writer) -> None:
    images, report = FileIndex.of(folder / 'JPEGImages'), writer.report
    xmls, pngs = folder / 'Annotations', folder / 'SegmentationClass'
    boxed = _splits(folder / 'ImageSets' / 'Main', xmls)
    masked = _splits(folder / 'ImageSets' / 'Segmentation', pngs)
    if sbd and 'train' in masked:
        masked['train'] += sorted({path.stem for path in sbd.glob('[!.]*.mat')} - {*_names(masked)})
    reader = MaskSet().reader(VOC_CLASSES)

    def read_mask(name: str) -> np.ndarray:
        if not sbd or (pngs / f'{name}.png').is_file():
            return reader.read(pngs / f'{name}.png')
        path = sbd / f'{name}.mat'
        return reader.from_values(loadmat(path)['GTcls'][0, 0]['Segmentation'], path)

    found: dict[Kind, dict[str, Labels]] = {'instances': {}, 'masks': {}}
    for name in _names(boxed):
        with report.catching():
            labels = read_file(xmls / f'{name}.xml', images.find(name, xmls), report)
            found['instances'][name] = replace(labels, classes=VOC_OBJECTS)
    for name in _names(masked):
        with report.catching():
            found['masks'][name] = Labels(images.find(name, pngs), pngs, partial(read_mask, name))
    if boxed:
        writer.set_objects(*object_classes(found['instances'].values(), report))
    if masked:
        writer.set_classes([entry.name for entry in VOC_CLASSES.entries])
    writer.store([*found['instances'].values(), *found['masks'].values()])
    for (kind, own), splits in zip(found.items(), (boxed, masked), strict=True):
        for split, names in splits.items():
            writer.write(split, kind, [own[name].image for name in names if name in own])


def _names(splits: dict[str, list[str]]) -> list[str]:
    return [*dict.fromkeys(name for names in splits.values() for name in names)]


def _splits(lists: Path, annotations: Path) -> dict[str, list[str]]:
    """Read the lists. VOC2012's test list comes without annotations, so it is left out."""
    paths = (lists / f'{split}.txt' for split in ('train', 'val', 'trainval', 'test'))
    splits = {path.stem: list(dict.fromkeys(read_lines(path))) for path in paths if path.is_file()}
    annotated = {path.stem for path in annotations.glob('*')}
    if not annotated.issuperset(splits.get('test', ())) and '2012' in str(lists.parents[1].name):
        del splits['test']
    return splits
