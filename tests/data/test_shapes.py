"""Polygons, run-length masks and crowds."""

import numpy as np
import pytest
from data.exporters import corners, read_boxes, read_masks, report
from pycocotools import mask as coco_mask

from histnet_mm import InputError
from histnet_mm.data.labels import Shape
from histnet_mm.data.shapes import Painter

IMAGES = {'a.png': None, 'b.png': None}
LEFT_THIRD = dict(size=[20, 30], counts=[0, 200, 400])
SQUARE = dict(segmentation=[[10, 0, 20, 0, 20, 10, 10, 10]])


def coco(*annotations, categories=({'id': 1, 'name': 'cat'},)):
    images = [dict(id=number, file_name=name) for number, name in enumerate(IMAGES)]
    items = [dict(category_id=1, image_id=i) | item for item in annotations for i in (0, 1)]
    return IMAGES | {'all.json': dict(images=images, annotations=items, categories=categories)}


def labelme(*shapes):
    keys = 'label', 'shape_type', 'points', 'group_id'
    content = dict(shapes=[dict(zip(keys, shape, strict=False)) for shape in shapes])
    return IMAGES | {'a.json': content, 'b.json': content}


@pytest.mark.parametrize('seed', range(20))
def test_polygons_are_painted_as_pycocotools_paints_them(seed):
    random = np.random.default_rng(seed)
    polygons = (random.integers(0, 320, (2, 10)) / 8 + random.integers(0, 30)).tolist()
    expected = coco_mask.decode(coco_mask.merge(coco_mask.frPyObjects(polygons, 50, 60)))
    assert (Painter(['cat'])([Shape('cat', outline=polygons)], (60, 50)) == expected).all()


@pytest.mark.parametrize(('more', 'ignored'), [({}, 1), (dict(attributes={}), 0)])
def test_a_true_crowd_is_ignored_but_not_cvats_masks(exported, more, ignored):
    data = exported(coco(dict(segmentation=LEFT_THIRD, iscrowd=1, **more), SQUARE))
    assert read_boxes(data, 'train')[0] == [
        ('cat', 0, 0, 10, 20, ignored),
        ('cat', 10, 0, 20, 10, 0),
    ]


def test_a_set_with_nothing_to_learn_from_is_refused(exported):
    with pytest.raises(InputError, match='no boxes to learn from'):
        exported(coco(dict(bbox=[0, 0, 5, 5], ignore=1)))


def test_only_an_unused_parent_category_is_dropped(exported):
    names = dict(pets='none', cat='pets', dog='pets', lion='cat', fish='fish')
    categories = [dict(id=i, name=n, supercategory=names[n]) for i, n in enumerate(names)]
    data = exported(coco(SQUARE, categories=categories))
    assert data.info['objects'] == ['cat', 'dog', 'lion', 'fish']
    assert 'no boxes:\n    dog\n    fish\n    lion' in report(data)


def test_a_box_without_an_outline_is_void_in_the_mask(exported):
    mask = read_masks(exported(coco(SQUARE, dict(bbox=[15, 0, 10, 5]))), 'train')[0]
    assert mask[0] == ['background'] * 10 + ['cat'] * 10 + ['void'] * 5 + ['background'] * 5


@pytest.mark.parametrize(
    ('segmentation', 'message'),
    [
        (dict(size=[20, 30], counts=[0, 200]), 'do not fill'),
        (dict(size=[20, 30], counts='01'), 'do not fill'),
        (dict(size=[30, 20], counts=[0, 200, 400]), 'do not fill'),
        ([[0, 0, 5, 0, 1e9, 5]], 'far outside'),
        ([[0, 0, 5, 0, 5]], 'an x and a y'),
    ],
)
def test_damaged_outlines(exported, segmentation, message):
    with pytest.raises(InputError, match=message):
        exported(coco(dict(bbox=[0, 0, 5, 5], segmentation=segmentation)))


def test_labelmes_shapes(exported):
    data = exported(
        labelme(
            ('cat', 'polygon', corners(0, 0, 4, 4), 1),
            ('Cat ', 'polygon', corners(6, 0, 8, 2), 1),
            ('_background_', 'polygon', corners(1, 0, 2, 4)),
            ('__ignore__', 'rectangle', [[3, 0], [5, 4]]),
            ('box', 'rectangle', [[10, 5], [8, 0]]),
            ('ball', 'circle', [[20, 10], [23, 14]]),
            ('nose', 'point', [[1, 1]]),
        )
    )
    assert read_boxes(data, 'train')[0] == [
        ('cat', 0, 0, 8, 4, 0),
        ('box', 8, 0, 10, 5, 0),
        ('ball', 15, 5, 25, 15, 0),
    ]
    mask = np.array(read_masks(data, 'train')[0])
    assert ''.join(name[:2] for name in mask[0, :10]) == 'cabacavovobacacabobo'
    assert (mask == 'ball').sum() == pytest.approx(np.pi * 25, abs=4)
    assert 'points and lines' in report(data)


def test_cvats_turned_boxes_and_layers(exported):
    shapes = """<box label="top" xtl="10" ytl="8" xbr="20" ybr="12" rotation="90" z_order="1"/>
    <ellipse label="under" cx="15" cy="10" rx="8" ry="4"/>"""
    images = ''.join(f'<image name="{name}">{shapes}</image>' for name in IMAGES)
    data = exported(IMAGES | {'annotations.xml': f'<annotations>{images}</annotations>'})
    assert read_boxes(data, 'train')[0] == [('under', 7, 6, 23, 14, 0), ('top', 13, 5, 17, 15, 0)]
    assert read_masks(data, 'train')[0][10][12:14] == ['under', 'top']


def test_yolos_keypoints_are_no_polygon(exported):
    line = '0 0.5 0.5 0.2 0.2 0.45 0.45 2 0.55 0.55 2'
    data = exported(
        IMAGES | {'a.txt': line, 'b.txt': line, 'data.yaml': 'names: [cat]\nkpt_shape: [2, 3]'}
    )
    assert read_boxes(data, 'train')[0] == [('cat', 12, 8, 18, 12, 0)]
