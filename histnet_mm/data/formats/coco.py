"""COCO's JSON: boxes, polygons, run-length masks and captions."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from histnet_mm.data.faults import Fault
from histnet_mm.data.formats import Context
from histnet_mm.data.formats.captions import captioned
from histnet_mm.data.labels import STRAY_CLICKS, Labels, Polygons, Shape, class_name
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.layout.words import read_name
from histnet_mm.data.report import Report
from histnet_mm.data.text import flag, name_key, number, quoted, stated_size

TITLE = 'COCO JSON'
EVERY_IMAGE = False


def read(context: Context) -> Iterator[Labels]:
    layout, report, _ = context
    given = layout.class_files.given if not layout.masks else None
    for path, content in layout.json_files('annotations'):
        if 'images' not in content and 'categories' not in content:
            continue
        with report.catching():
            for labels in CocoFile(path, content, report).labels(layout.images):
                labels.split = read_name(path.stem).split or layout.tree.place(path).split
                if given:
                    labels.classes, labels.class_ids = given.objects, ()
                yield labels


def _id(value: Any) -> str:
    """Tools write the same id as 7, 7.0 and "7"."""
    return str(value).strip().removesuffix('.0')


class CocoFile:
    def __init__(self, path: Path, content: Any, report: Report) -> None:
        self.path, self.content, self.report = path, content, report
        self.images = self._by_id('images')
        self.annotations = self._objects('annotations')

    def _fault(self, cause: str) -> Fault:
        detail = f'{self.path}: {cause}'
        return Fault("Entries that break COCO's format", detail, 'Correct or export them again.')

    def _objects(self, key: str) -> list[dict]:
        items = self.content.get(key) if isinstance(self.content, dict) else None
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise self._fault(f'"{key}" is {quoted(items)}, not a list of objects')
        return items

    def _by_id(self, key: str) -> dict[str, dict]:
        table: dict[str, dict] = {}
        for item in self._objects(key):
            if item.get('id') is None:
                raise self._fault(f'one of the {key} has no id: {quoted(item)}')
            if table.setdefault(_id(item['id']), item) != item:
                raise self._fault(f'two {key} share the id {quoted(item["id"])}')
        return table

    def _referred(self, table: dict[str, Any], annotation: dict, key: str) -> Any:
        if _id(value := annotation.get(key)) not in table:
            which = quoted(annotation.get('id', annotation))
            raise self._fault(
                f'annotation {which} has the {key} {quoted(value)}, which is not listed'
            )
        return table[_id(value)]

    def _file_name(self, image: dict) -> str:
        name = image.get('file_name') or image.get('filename') or image.get('path')
        if not isinstance(name, str):
            raise self._fault(f'image {quoted(image["id"])} has no file_name')
        return name

    def labels(self, index: FileIndex) -> list[Labels]:
        if any('caption' in item and 'category_id' not in item for item in self.annotations):
            return self._captions(index)
        return self._instances(index)

    def _captions(self, index: FileIndex) -> list[Labels]:
        rows, ids = [], {}
        for item in self.annotations:
            with self.report.catching():
                name = self._file_name(self._referred(self.images, item, 'image_id'))
                rows.append((name, item.get('caption')))
                ids[name] = _id(item['image_id'])
        found = {labels.image: labels for labels in captioned(rows, index, self.path, self.report)}
        for name, key in ids.items():
            with suppress(Fault):  # which has just been reported
                if key.isdecimal() and (image := index.get(name, self.path)):
                    found[image].id = int(key)
        return [*found.values()]

    def _instances(self, index: FileIndex) -> list[Labels]:
        names = {
            key: class_name(c.get('name'), self.path)
            for key, c in self._by_id('categories').items()
        }
        classes, class_ids = self._classes(names)
        by_image: dict[Path, Labels] = {}
        by_id: dict[str, Labels | None] = dict.fromkeys(self.images)
        for key, entry in self.images.items():
            with self.report.catching():
                image = index.find(self._file_name(entry), self.path)
                if by_image.pop(image, None):
                    raise self._fault(f'{image.name} is listed twice')
                labels = Labels(image, self.path, shapes=[], classes=classes, class_ids=class_ids)
                labels.size = stated_size(entry.get('width'), entry.get('height'), self.path)
                labels.id = int(key) if key.isdecimal() else None
                by_id[key] = by_image[image] = labels
        crowds_are_objects = self._marks_all_as_crowds()
        for item in self.annotations:
            with self.report.catching():
                if owner := self._referred(by_id, item, 'image_id'):
                    with self.report.catching(owner.image):
                        shape = self._shape(item, self._referred(names, item, 'category_id'))
                        shape.ignore = self._is_ignored(item, shape, crowds_are_objects)
                        if shape.is_point:
                            where = f'{self.path}, {quoted(item["bbox"])} in {owner.image.name}'
                            self.report.warn(STRAY_CLICKS, [where])
                        else:
                            owner.shapes.append(shape)
        return [*by_image.values()]

    def _classes(self, names: dict[str, str]) -> tuple[list[str], list[int]]:
        """Order the categories by id, without an unused one that only groups the others."""
        used = {_id(item.get('category_id')) for item in self.annotations}
        categories = self._by_id('categories')
        parents = {key: name_key(str(c.get('supercategory'))) for key, c in categories.items()}
        ids: dict[str, tuple[int, str]] = {}
        for key, name in names.items():
            children = (other for other in names if parents[other] == name_key(name))
            if key in used or all(child == key for child in children):
                ids.setdefault(name_key(name), (int(number(key, 'a category id', self.path)), name))
        ordered = sorted(ids.values())
        return [name for _, name in ordered], [class_id for class_id, _ in ordered]

    def _marks_all_as_crowds(self) -> bool:
        marks = {name_key(_id(item.get('iscrowd'))) for item in self.annotations}
        return marks <= {'1', 'true', 'yes'}

    def _is_ignored(self, item: dict, shape: Shape, crowds_are_objects: bool) -> bool:
        """CVAT, which adds ``attributes``, marks every run-length mask as a crowd."""
        is_crowd = flag(item.get('iscrowd'), 'iscrowd', self.path)
        is_cvats_mask = 'attributes' in item and isinstance(shape.outline, dict)
        if is_crowd and (crowds_are_objects or is_cvats_mask):
            self.report.warn(f'{self.path} marks every mask as a crowd; they count as objects')
            is_crowd = False
        return is_crowd or flag(item.get('ignore'), 'ignore', self.path)

    def _shape(self, item: dict, name: str) -> Shape:
        bbox, drawn = item.get('bbox'), item.get('segmentation')
        where = f'{self.path}, annotation {quoted(item.get("id"))}' if 'id' in item else self.path
        outline = drawn if isinstance(drawn, dict) else _polygons(drawn, where)
        area = number(item.get('area') or 0, 'the area', where)
        if outline and bbox in (None, [], [0, 0, 0, 0]):
            return Shape(name, None, outline, area=area, spelled=drawn)
        if not isinstance(bbox, list) or len(bbox) != 4:
            detail = f'{where}: the bbox is {quoted(bbox)}'
            raise Fault('Incomplete boxes', detail, 'Write [x, y, width, height].')
        x, y, width, height = (number(value, 'a bbox value', where) for value in bbox)
        return Shape(name, (x, y, x + width, y + height), outline or None, area=area, spelled=bbox)


def _polygons(drawn: Any, where: object) -> Polygons:
    """Pass over parts of fewer than three points, which enclose nothing."""
    is_nested = isinstance(drawn, list) and all(isinstance(part, list) for part in drawn)
    parts = drawn if is_nested else [drawn or []]
    if not all(isinstance(part, list) and len(part) % 2 == 0 for part in parts):
        detail = f'{where}: the segmentation is {quoted(drawn)}'
        raise Fault('Incomplete polygons', detail, 'Give an x and a y for each point.')
    return [[number(v, 'a polygon value', where) for v in part] for part in parts if len(part) >= 6]
