"""mmseg's and mmengine's data set options work on prepared masks, or are refused."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS
from PIL import Image

import histnet_mm.seg  # noqa: F401
from histnet_mm import InputError

CLASSES = ['ground', 'cat', 'dog', 'bird']
PALETTE = [[label, 0, 0] for label in range(4)]
MASKS = np.array([[[0, 1], [2, 255]], [[0, 0], [0, 1]], [[0, 0], [3, 1]]], 'u1').repeat(4, 1)
LOAD = [dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')]


def write(root, info=None, **splits):
    for folder in ('images', 'masks'):
        (root / folder).mkdir(parents=True)
        for index, mask in enumerate(MASKS):
            Image.fromarray(mask).save(root / folder / f'{index}.png')
    manifest = dict(format=1, classes=CLASSES, palette=PALETTE) | (info or {})
    (root / 'dataset.json').write_text(json.dumps(manifest))
    for split, count in (splits or dict(train=3)).items():
        rows = [[f'{index}.png'] * 2 for index in range(count)]
        (root / f'{split}.masks.json').write_text(json.dumps(rows))
    return root


@pytest.fixture(scope='module')
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp('masks'))


def config(root, **options):
    defaults = dict(type='PreparedSegDataset', name=str(root), split='train', pipeline=LOAD)
    return defaults | dict(serialize_data=False) | options  # serialising is slow to start


def build(config):
    init_default_scope('mmseg')
    return DATASETS.build(config)


@given(st.booleans(), st.permutations(CLASSES[1:]), st.integers(1, 3))
def test_chosen_classes_keep_their_pixels_and_colours(root, reduce, order, count):
    classes = order[:count]
    dataset = build(config(root, metainfo=dict(classes=classes), reduce_zero_label=reduce))
    assert dataset.metainfo['palette'] == [PALETTE[CLASSES.index(name)] for name in classes]
    for index, stored in enumerate(MASKS):
        expected = np.full_like(stored, 255)
        for label, name in enumerate(classes):
            expected[stored == CLASSES.index(name)] = label
        assert np.array_equal(dataset[index]['gt_seg_map'], expected)
        assert dataset.get_cat_ids(index) == sorted(set(expected.flat) - {255})


def test_reduce_zero_label_drops_the_first_class(root):
    dataset = build(config(root, reduce_zero_label=True))
    assert dataset.metainfo['classes'] == CLASSES[1:]
    assert dataset[0]['gt_seg_map'][::4].tolist() == [[255, 0], [1, 255]]


def test_metainfo_takes_a_file_of_names_a_palette_and_other_keys(tmp_path):
    root = write(tmp_path, dict(intensity=dict(low=3, high=900)))
    (root / 'names.txt').write_bytes(b'\xef\xbb\xbfdog \r\ncat\r\n\r\n')
    wanted = dict(classes=str(root / 'names.txt'), palette=[[1, 2, 3], [4, 5, 6]], task='pets')
    expected = dict(wanted, classes=['dog', 'cat'], intensity=dict(low=3, high=900))
    metainfo = build(config(root, metainfo=wanted)).metainfo
    assert {key: metainfo[key] for key in expected} == expected


@pytest.mark.parametrize(('indices', 'expected'), [(2, [0, 1]), (-1, [2]), ([2, 0], [2, 0])])
def test_indices_choose_images_lazily_too(root, indices, expected):
    dataset = build(config(root, indices=indices, lazy_init=True, serialize_data=True))
    dataset.full_init()
    assert np.array_equal([dataset[i]['gt_seg_map'] for i in range(len(dataset))], MASKS[expected])


def test_the_wrappers_repeat_join_balance_and_mix(root):
    def stems(**wrapper):
        dataset = build(wrapper)
        return [int(dataset[index]['img_path'][-5]) for index in range(len(dataset))]

    assert stems(type='RepeatDataset', dataset=config(root, indices=2), times=2) == [0, 1, 0, 1]
    parts = [config(root, split='train.rest'), config(root, split='train.held')]
    assert sorted(stems(type='ConcatDataset', datasets=parts)) == [0, 1, 2]
    balanced = dict(type='ClassBalancedDataset', dataset=config(root), oversample_thr=1)
    assert stems(**balanced) == [0, 0, 1, 2, 2]  # the dog and the bird are rare
    mosaic = dict(type='RandomMosaic', prob=1, img_scale=(16, 16))
    only_cats = config(root, metainfo=dict(classes=['cat']))
    mixed = build(dict(type='MultiImageMixDataset', dataset=only_cats, pipeline=[mosaic]))[0]
    assert mixed['gt_seg_map'].shape == (32, 32) and set(mixed['gt_seg_map'].flat) == {0, 255}


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        (dict(metainfo=dict(classes=['Dog'])), r"no 'Dog'. The closest are \['dog'"),
        (dict(metainfo=dict(classes='dog')), r"For one class, write \['dog'\]"),
        (dict(metainfo=dict(classes=['dog', 'dog'])), 'each once'),
        (dict(metainfo=dict(classes=[])), 'one or more'),
        (dict(metainfo=dict(palette=PALETTE[:2])), 'each of the 4 classes'),
        (dict(data_root='data/VOC', ann_file='a.txt'), 'would ignore data_root, ann_file'),
        (dict(data_prefix=dict(img_path='JPEGImages')), 'would ignore data_prefix'),
        (dict(img_suffix='.jpg'), 'would ignore img_suffix'),
        (dict(indice=2), r"no 'indice'. The closest are \['indices'"),
        (dict(indices=[3]), 'has 3 images'),
        (dict(indices=0), 'selects no image'),
        (dict(filter_cfg=dict(min_size=32)), 'reads no filter_cfg'),
        (dict(ignore_index=0), 'leave it out of metainfo.classes'),
        (dict(pipeline=[dict(type='LoadAnnotations', reduce_zero_label=True)]), 'disagree'),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(root, options, message):
    with pytest.raises(InputError, match=message) as error:
        build(config(root, **options))
    assert '\n' not in str(error.value)


@pytest.mark.parametrize(
    ('name', 'splits', 'refused'),
    [
        ('voc2012', dict(train=2, trainval=3), True),
        ('voc2012', dict(train=1464), True),
        ('voc2012', dict(train=3, trainval=2), False),
        ('voc2012', dict(train=10582), False),
        ('mine', dict(train=2, trainval=3), False),
    ],
)
def test_only_a_voc2012_without_sbd_is_refused(name, splits, refused, tmp_path):
    options = config(write(tmp_path / name, **splits), needs_sbd=True)
    if refused:
        with pytest.raises(InputError, match=r'benchmark\.tgz'):
            build(options)
    else:
        assert len(build(options)) == splits['train']
