"""A picture of labels for each image: grey, palette or RGB."""

import re
from collections.abc import Iterator
from functools import cache, partial

from histnet_mm.data.classes import ClassList, Entry
from histnet_mm.data.formats import Context
from histnet_mm.data.formats.voc import VOC_OBJECTS
from histnet_mm.data.labels import Labels
from histnet_mm.data.layout.tree import Tree
from histnet_mm.data.text import read_bytes

TITLE = 'masks'
EVERY_IMAGE = True
VOC_CLASSES = ClassList(tuple(map(Entry, ['background', *VOC_OBJECTS])), "PASCAL VOC's classes")


def read(context: Context) -> Iterator[Labels]:
    layout = context.layout
    is_pascal_voc = cache(partial(_has_all_voc_objects, layout.tree))
    for image, mask in layout.masks:
        classes = layout.class_files.nearest(mask, for_masks=True)
        if not classes and mask.parent.name == 'SegmentationClass' and is_pascal_voc():
            classes = VOC_CLASSES
        reader = context.masks.reader(classes)
        split = layout.tree.place(mask).split
        yield Labels(image, mask, mask=partial(reader.read, mask), split=split)


def _has_all_voc_objects(tree: Tree) -> bool:
    """PASCAL VOC has no class list. Many sets copy its layout, but not its twenty objects."""
    missing = {name.encode() for name in VOC_OBJECTS}
    for path in tree.with_suffix('.xml'):
        missing -= set(re.findall(rb'<name>(\w+)</name>', read_bytes(path)))
    return not missing
