"""PASCAL VOC's XML: one file of boxes for each image."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.labels import Labels, Shape, class_name
from histnet_mm.data.report import Report
from histnet_mm.data.text import flag, number, read_xml, stated_size

TITLE = 'PASCAL VOC XML'
EVERY_IMAGE = True
VOC_OBJECTS = (
    'aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse motorbike '
    'person pottedplant sheep sofa train tvmonitor'
).split()
EDGES = 'xmin', 'ymin', 'xmax', 'ymax'


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    for path, image in layout.sidecars('.xml').items():
        with report.catching(image):
            labels = read_file(path, image, report)
            labels.classes = layout.class_files.objects(path)
            labels.split = layout.tree.place(path).split
            yield labels


def read_file(path: Path, image: Path, report: Report) -> Labels:
    root = read_xml(path)
    if root.tag != 'annotation':
        detail = f"{path} starts with <{root.tag}>, not PASCAL VOC's <annotation>"
        raise Fault('XML of another kind', detail, 'Export PASCAL VOC, or pass --ignore "*.xml".')
    shapes = []
    for item in root.iter('object'):
        with report.catching(image):
            shapes.append(_shape(item, path))
    size = stated_size(root.findtext('size/width'), root.findtext('size/height'), path)
    return Labels(image, path, shapes=shapes, size=size)


def _shape(item: Element, path: Path) -> Shape:
    name = class_name(item.findtext('name'), path)
    texts = {edge: item.findtext(f'bndbox/{edge}') for edge in EDGES}
    # VOC counts pixels from 1. As in mmdet, both corners move; the metric adds the last pixel.
    left, top, right, bottom = (
        number(text, f'<{edge}> of {name!r}', path) - 1 for edge, text in texts.items()
    )
    return Shape(
        name,
        (left, top, right, bottom),
        ignore=flag(item.findtext('difficult'), '<difficult>', path),
        spelled=', '.join(f'{edge} {text}' for edge, text in texts.items()),
    )
