"""Write one set of labelled images as each tool would export it, and read a prepared one back."""

import base64
import io
import json
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import yaml
from PIL import Image
from pycocotools import mask as coco_mask


class Scene(NamedTuple):
    split: str
    stem: str
    width: int
    height: int
    objects: list
    """(label, left, top, right, bottom): rectangles, which every format can hold exactly."""
    shade: int
    """Its one colour, which tells it from all others."""

    def image(self):
        return np.full((self.height, self.width, 3), self.shade, 'u1')

    def mask(self):
        labels = np.zeros((self.height, self.width), 'u1')
        for label, left, top, right, bottom in self.objects:
            labels[top:bottom, left:right] = label + 1
        return labels

    def region(self, box):
        return self._replace(objects=[(0, *box)]).mask()


def put(root, name, content=None):
    path = Path(root, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    content = np.zeros((20, 30, 3), 'u1') if content is None else content
    if isinstance(content, np.ndarray):
        Image.fromarray(content).save(path)
    elif isinstance(content, bytes):
        path.write_bytes(content)
    else:
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_text(text, 'utf-8')
    return path


def corners(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def png_base64(pixels):
    Image.fromarray(pixels).save(buffer := io.BytesIO(), 'PNG')
    return base64.b64encode(buffer.getvalue()).decode()


def run_lengths(flat):
    edges = np.flatnonzero(np.diff(flat.astype(int), prepend=0, append=2))
    return np.diff(edges, prepend=0).tolist()


def colors(names):
    return [(label * 50, 200 - label * 40, 7) for label in range(len(names) + 1)]


def write_lists(root, scenes, line, name='{}.txt'):
    for split in {scene.split for scene in scenes}:
        put(root, name.format(split), '\r\n'.join(line(s) for s in scenes if s.split == split))


def grey_masks(root, scenes, names):
    put(root, 'classes.txt', '\n'.join(['background', *names]))
    for s in scenes:
        put(root, f'images/{s.split}/{s.stem}.png', s.image())
        put(root, f'masks/{s.split}/{s.stem}.png', s.mask())


def camvid_lists(root, scenes, names):
    put(root, 'codes.txt', '\n'.join(['background', *names]))
    for s in scenes:
        put(root, f'{s.split}/{s.stem}.png', s.image())
        put(root, f'{s.split}annot/{s.stem}.png', s.mask())
    write_lists(
        root, scenes, lambda s: f'/Seg/{s.split}/{s.stem}.png /Seg/{s.split}annot/{s.stem}.png'
    )


def camvid_colors(root, scenes, names):
    rows = zip(['background', *names], colors(names), strict=True)
    put(
        root,
        'class_dict.csv',
        'name,r,g,b\n' + ''.join(f'{n}, {r},{g},{b}\n' for n, (r, g, b) in rows),
    )
    for s in scenes:
        put(root, f'{s.split}/{s.stem}.png', s.image())
        put(root, f'{s.split}_labels/{s.stem}_L.png', np.array(colors(names), 'u1')[s.mask()])


def roboflow_masks(root, scenes, names):
    table = ''.join(f'\n{value}, {name}' for value, name in enumerate(['background', *names]))
    for s in scenes:
        put(root, f'{s.split}/_classes.csv', 'Pixel Value, Class' + table)
        put(root, f'{s.split}/{s.stem}.png', s.image())
        put(root, f'{s.split}/{s.stem}_mask.png', s.mask())


def cvat_masks(root, scenes, names):
    rows = zip(['background', *names], colors(names), strict=True)
    lines = ''.join(f'{name}:{r},{g},{b}::\n' for name, (r, g, b) in rows)
    put(root, 'labelmap.txt', '# label:color_rgb:parts:actions\n' + lines)
    for s in scenes:
        put(root, f'JPEGImages/{s.shade}.png', s.image())
        put(root, f'SegmentationClass/{s.shade}.png', np.array(colors(names), 'u1')[s.mask()])
        put(root, f'SegmentationObject/{s.shade}.png', s.image())
    write_lists(root, scenes, lambda s: str(s.shade), 'ImageSets/Segmentation/{}.txt')


def voc(root, scenes, names):
    for s in scenes:
        put(root, f'JPEGImages/{s.shade}.png', s.image())
        xml = f'<annotation><size><width>{s.width}</width><height>{s.height}</height></size>'
        for label, *box in s.objects:
            edges = zip(('xmin', 'ymin', 'xmax', 'ymax'), box, strict=True)
            bndbox = ''.join(f'<{tag}>{value + 1}</{tag}>' for tag, value in edges)
            xml += f'<object><name>{escape(names[label])}</name><bndbox>{bndbox}</bndbox></object>'
        put(root, f'Annotations/{s.shade}.xml', xml + '</annotation>')
    write_lists(root, scenes, lambda s: str(s.shade), 'ImageSets/Main/{}.txt')
    write_lists(root, scenes, lambda s: f'{s.shade} -1', 'ImageSets/Main/train_{}.txt')


def yolo(root, scenes, names, polygons=False):
    folders = dict(train='first', val='second', test='third')
    paths = {split: f'C:\\my\\set\\{folder}\\images' for split, folder in folders.items()}
    put(root, 'data.yaml', yaml.safe_dump(dict(paths, names=dict(enumerate(names)))))
    for s in scenes:
        put(root, f'{folders[s.split]}/images/{s.stem}.png', s.image())
        lines = []
        for label, left, top, right, bottom in s.objects:
            points = [[(left + right) / 2, (top + bottom) / 2], [right - left, bottom - top]]
            points = corners(left, top, right, bottom) if polygons else points
            values = np.divide(points, (s.width, s.height)).ravel()
            lines.append(' '.join([str(label), *(f'{value:.6f}' for value in values)]))
        put(root, f'{folders[s.split]}/labels/{s.stem}.txt', '\n'.join(lines))


def coco(root, scenes, names, style):
    """Each style is also laid out as one tool lays it out."""
    categories = [
        dict(id=label + 1, name=name, supercategory='all') for label, name in enumerate(names)
    ]
    for split in {scene.split for scene in scenes}:
        content = dict(images=[], annotations=[], categories=[dict(id=0, name='all'), *categories])
        folder, file, written = dict(
            boxes=(split, f'{split}/_annotations.coco.json', '{}'),
            polygons=(f'{split}/images', f'{split}/result.json', '/data/upload/1/0a1b2c3d-{}'),
            runs=(f'images/{split}', f'annotations/instances_{split.title()}.json', '{}'),
            packed=(f'{split}2020', f'{split}.json', split + '2020\\{}'),
        )[style]
        for s in (scene for scene in scenes if scene.split == split):
            put(root, f'{folder}/{s.stem}.png', s.image())
            name = written.format(f'{s.stem}.png')
            content['images'].append(
                dict(id=s.shade, file_name=name, width=s.width, height=s.height)
            )
            for label, *box in s.objects:
                region, size = s.region(box), [s.height, s.width]
                packed = coco_mask.encode(np.asfortranarray(region))['counts'].decode()
                drawn = dict(
                    boxes=dict(bbox=[*box[:2], box[2] - box[0], box[3] - box[1]], segmentation=[]),
                    polygons=dict(segmentation=[np.ravel(corners(*box)).tolist()]),
                    runs=dict(
                        segmentation=dict(size=size, counts=run_lengths(region.T.ravel())),
                        iscrowd=1,
                    ),
                    packed=dict(segmentation=dict(size=size, counts=packed), bbox=[]),
                )[style]
                content['annotations'].append(
                    dict(image_id=s.shade, category_id=label + 1, **drawn)
                )
        put(root, file, content)


def labelme(root, scenes, names, inside=False):
    for s in scenes:
        shapes = []
        for label, left, top, right, bottom in s.objects:
            shape = dict(shape_type='polygon', points=corners(left, top, right, bottom))
            if inside:
                patch = png_base64(np.full((bottom - top, right - left), 255, 'u1'))
                shape = dict(
                    shape_type='mask', points=[[left, top], [right - 1, bottom - 1]], mask=patch
                )
            shapes.append(dict(shape, label=names[label], group_id=None))
        content = dict(
            shapes=shapes, imagePath='..\\old.png', imageWidth=s.width, imageHeight=s.height
        )
        if inside:
            content['imageData'] = png_base64(s.image())
        else:
            put(root, f'{s.split}/{s.stem}.png', s.image())
        put(root, f'{s.split}/{s.stem}.json', content)


def cvat_xml(root, scenes, names):
    labels = ''.join(f'<label><name>{escape(name)}</name></label>' for name in names)
    xml = f'<annotations><meta><task><labels>{labels}</labels></task></meta>'
    for s in scenes:
        put(root, f'images/{s.shade}.png', s.image())
        xml += (
            f'<image name="{s.shade}.png" subset="{s.split}" width="{s.width}" height="{s.height}">'
        )
        for place, (label, left, top, right, bottom) in enumerate(s.objects):
            points = ';'.join(f'{x},{y}' for x, y in corners(left, top, right, bottom))
            wide, high = right - left, bottom - top
            mask = f'mask rle="0, {wide * high}" left="{left}" top="{top}"'
            mask += f' width="{wide}" height="{high}"'
            shape = mask if place % 2 else f'polygon points="{points}"'
            xml += f'<{shape} label={quoteattr(names[label])}/>'
        xml += '</image>'
    put(root, 'annotations.xml', xml + '</annotations>')


def read_masks(data, split):
    """Return each image's class names by pixel, under its shade."""
    names = np.array(data.info['classes'] + ['void'] * 256)
    return {
        shade(data, image): names[np.asarray(Image.open(data.root / 'masks' / mask))].tolist()
        for image, mask in data.annotations(split, 'masks')
    }


def read_boxes(data, split):
    """Return each image's (name, left, top, right, bottom, ignored), under its shade."""
    content = data.annotations(split, 'instances')
    names = {category['id']: category['name'] for category in content['categories']}
    boxes = {image['id']: [] for image in content['images']}
    for item in content['annotations']:
        x, y, width, height = item['bbox']
        edges = (round(edge, 3) for edge in (x, y, x + width, y + height))
        boxes[item['image_id']].append((names[item['category_id']], *edges, item['iscrowd']))
    return {shade(data, image['file_name']): boxes[image['id']] for image in content['images']}


def shade(data, file_name):
    return Image.open(data.root / 'images' / file_name).getpixel((0, 0))[0]


def stems(data, kind='masks'):
    """Return the stored names of each split's images."""
    found = {}
    for path in data.root.glob(f'*.{kind}.json'):
        content = json.loads(path.read_text())
        names = (
            [row[0] for row in content]
            if kind == 'masks'
            else [i['file_name'] for i in content['images']]
        )
        found[path.name.split('.')[0]] = [Path(name).stem for name in names]
    return found


def report(data):
    return (data.root / 'report.txt').read_text('utf-8')
