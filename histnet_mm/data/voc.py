"""PASCAL VOC's XML, and the 2007 and 2012 sets with SBD's extra masks."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from scipy.io import loadmat
from tqdm import tqdm

from histnet_mm.data.archives import locate, locate_all
from histnet_mm.data.boxes import Box, BoxedImage, flag, number, stated_size, write_instances
from histnet_mm.data.classes import Classes
from histnet_mm.data.images import FileIndex
from histnet_mm.data.masks import MaskReader
from histnet_mm.data.text import read_bytes, read_lines, tidy
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError

VOC_OBJECTS = (
    'aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike '
    'person pottedplant sheep sofa train tvmonitor'
).split()


def read_voc_xml(path: Path, image: Path) -> BoxedImage:
    try:
        root = ElementTree.fromstring(read_bytes(path).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f'{path} is not well-formed XML ({error}). Export it again.') from error
    for element in root.iter():
        element.tag, element.text = element.tag.rpartition('}')[2].lower(), tidy(element.text or '')
    if root.tag != 'annotation':
        raise InputError(f"{path} starts with <{root.tag}>, not PASCAL VOC's <annotation>.")
    boxes = []
    for item in root.iter('object'):
        name = item.findtext('name')
        if not name:
            raise InputError(f'{path}: an object has no <name>. Name or remove it.')
        left, top, right, bottom = (
            number(item.findtext(f'bndbox/{edge}'), f'<{edge}> of {name!r}', path)
            for edge in ('xmin', 'ymin', 'xmax', 'ymax')
        )
        # VOC counts pixels from 1. As in mmdet, both corners move; the metric adds the last pixel.
        corners = left - 1, top - 1, right - 1, bottom - 1
        boxes.append(Box(name, corners, flag(item.findtext('difficult'), '<difficult>', path)))
    size = stated_size(root.findtext('size/width'), root.findtext('size/height'), path)
    return BoxedImage(image, path, size, boxes)


def prepare_voc(roots: Sequence[Path], writer: Writer, year: int) -> None:
    """Write each split that is listed. SBD's masks join ``train``, less VOC's held-out images."""
    locate(roots, f'VOC{year}')
    folders = {path.resolve() for path in locate_all(roots, f'VOC{year}')}
    sbd = [path.parent for path in locate_all(roots, 'dataset/cls/*.mat')[:1]]
    writer.frame = writer.frame or 'stored'
    for folder in sorted(folders):
        images = FileIndex(folder / 'JPEGImages')
        for split, names in _splits(folder / 'ImageSets' / 'Main', folder / 'Annotations').items():
            boxed = [
                read_voc_xml(folder / 'Annotations' / f'{name}.xml', images.find(name, split))
                for name in names
            ]
            write_instances(writer, split, boxed, VOC_OBJECTS)
        _write_masks(writer, folder, images, sbd[0] if sbd else None)


def _splits(lists: Path, annotations: Path) -> dict[str, list[str]]:
    """Read the lists. VOC2012's test list comes without annotations, so it is left out."""
    paths = (lists / f'{split}.txt' for split in ('train', 'val', 'trainval', 'test'))
    splits = {path.stem: list(dict.fromkeys(read_lines(path))) for path in paths if path.is_file()}
    annotated = {path.stem for path in annotations.glob('*')}
    if not annotated.issuperset(splits.get('test', ())) and '2012' in str(lists.parents[1].name):
        del splits['test']
    return splits


def _write_masks(writer: Writer, folder: Path, images: FileIndex, sbd: Path | None) -> None:
    classes = ['background', *VOC_OBJECTS]
    reader, own = MaskReader(Classes(classes)), folder / 'SegmentationClass'
    splits = _splits(folder / 'ImageSets' / 'Segmentation', own)
    if sbd and 'train' in splits:
        listed = {name for names in splits.values() for name in names}
        splits['train'] += sorted({path.stem for path in sbd.glob('[!.]*.mat')} - listed)
    rows = {}
    names = dict.fromkeys(name for names in splits.values() for name in names)
    for name in tqdm(names, 'masks', unit='image', leave=False):
        if sbd and not (own / f'{name}.png').is_file():
            path = sbd / f'{name}.mat'
            labels = reader.from_values(loadmat(path)['GTcls'][0, 0]['Segmentation'], path)
        else:
            labels = reader.read(own / f'{name}.png')
        rows[name] = writer.add_mask(images.find(name, folder), labels)
    for split, members in splits.items():
        writer.set_classes(classes)
        writer.write(split, 'masks', [rows[name] for name in members])
