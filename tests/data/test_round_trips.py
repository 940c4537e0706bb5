"""One random set, written in every format, reads back as the same labels."""

import itertools
import random
import shutil
from functools import partial

import numpy as np
import pytest
from data import exporters
from data.exporters import Scene, read_boxes, read_masks

MASKS, BOXES, BOTH = {'masks'}, {'instances'}, {'masks', 'instances'}
FORMATS = dict(
    grey_masks=(exporters.grey_masks, MASKS),
    camvid_lists=(exporters.camvid_lists, MASKS),
    camvid_colors=(exporters.camvid_colors, MASKS),
    roboflow_masks=(exporters.roboflow_masks, MASKS),
    cvat_masks=(exporters.cvat_masks, MASKS),
    voc=(exporters.voc, BOXES),
    yolo_boxes=(exporters.yolo, BOXES),
    yolo_polygons=(partial(exporters.yolo, polygons=True), BOTH),
    coco_boxes=(partial(exporters.coco, style='boxes'), BOXES),
    coco_polygons=(partial(exporters.coco, style='polygons'), BOTH),
    coco_runs=(partial(exporters.coco, style='runs'), BOTH),
    coco_packed=(partial(exporters.coco, style='packed'), BOTH),
    labelme=(exporters.labelme, BOTH),
    labelme_inside=(partial(exporters.labelme, inside=True), BOTH),
    cvat_xml=(exporters.cvat_xml, BOTH),
)
NAMES = ['RBC', 'no', 'traffic light', 'forêt', '007', 'R&D <1>', "it's", 'train', '猫']
STEMS = ['0', '1', 'IMG 2', 'a.b_jpg.rf.9f', 'Été', 'train_3', '10', 'x_l']


def random_set(seed, first_shade=0):
    """The splits reuse each other's file names, and some images have no object."""
    generator, shades = random.Random(seed), itertools.count(first_shade)
    names, scenes = generator.sample(NAMES, generator.randint(2, 4)), []
    for split in ('train', 'val', 'test'):
        for place, stem in enumerate(generator.sample(STEMS, generator.randint(2, 5))):
            width, height, objects = generator.randint(4, 40), generator.randint(4, 40), []
            for _ in range(generator.randint(0 if place else 1, 4)):
                left, right = sorted(generator.sample(range(width + 1), 2))
                top, bottom = sorted(generator.sample(range(height + 1), 2))
                objects.append((generator.randrange(len(names)), left, top, right, bottom))
            scenes.append(Scene(split, stem, width, height, objects, next(shades)))
    return scenes, names


def check(data, kinds, *sets):
    assert {path.name.split('.')[1] for path in data.root.glob('train.*.json')} == kinds
    for split in ('train', 'val', 'test'):
        own = [(s, names) for scenes, names in sets for s in scenes if s.split == split]
        if 'masks' in kinds:
            assert read_masks(data, split) == {
                s.shade: np.array(['background', *names])[s.mask()].tolist() for s, names in own
            }
        if 'instances' in kinds:
            assert read_boxes(data, split) == {
                s.shade: [(names[label], *box, 0) for label, *box in s.objects] for s, names in own
            }


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('name', FORMATS)
def test_every_format_gives_the_same_labels(tmp_path, prepared, name, seed):
    (write, kinds), labelled = FORMATS[name], random_set(seed)
    source = tmp_path / 'face mask test'  # a set's own name says nothing of its files
    write(source, *labelled)
    if seed % 2:
        source = shutil.make_archive(tmp_path / 'train', 'zip', tmp_path, source.name)
    check(prepared(sources=[source]), kinds, labelled)


@pytest.mark.parametrize(
    ('one', 'other'),
    [
        *((name, name) for name in FORMATS),
        ('yolo_boxes', 'voc'),
        ('labelme', 'coco_runs'),
        ('cvat_masks', 'camvid_lists'),
    ],
)
def test_sources_with_classes_of_their_own_make_one_set(tmp_path, prepared, one, other):
    sets = random_set(10), random_set(11, first_shade=100)
    for folder, name, labelled in zip(('north', 'south'), (one, other), sets, strict=True):
        FORMATS[name][0](tmp_path / folder, *labelled)
    archive = shutil.make_archive(tmp_path / 'south', 'gztar', tmp_path / 'south')
    check(prepared(sources=[tmp_path / 'north', archive]), FORMATS[one][1], *sets)
