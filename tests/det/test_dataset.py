"""mmdet's and mmengine's data set options work on prepared boxes, or are refused."""

from collections import Counter

import matplotlib.cbook
import mmengine
import numpy as np
import pytest
from mmdet.apis import DetInferencer, inference_detector, init_detector
from mmdet.datasets.samplers import AspectRatioBatchSampler, ClassAwareSampler, MultiSourceSampler
from mmengine.dataset import DefaultSampler

from histnet_mm import InputError, config_path
from histnet_mm.checkpoints.zoo import find_weights


def labels_by_image(dataset):
    return {dataset.get_data_info(i)['img_id']: dataset.get_cat_ids(i) for i in range(len(dataset))}


def test_chosen_classes_keep_their_boxes_and_colours(pets, build_data):
    whole, chosen = build_data(pets()), build_data(pets(metainfo=dict(classes=('bird', 'dog'))))
    assert labels_by_image(chosen) == {11: [1], 12: [0], 13: [], 14: []}
    assert chosen[0]['gt_bboxes'].tensor.tolist() == [[70, 20, 180, 130]]
    assert chosen.metainfo == dict(
        classes=['bird', 'dog'],
        palette=whole.metainfo['palette'][:0:-1],
        intensity=dict(low=0, high=4095),
    )


@pytest.mark.parametrize(
    ('options', 'expected'),
    [
        (dict(filter_cfg=dict(filter_empty_gt=True)), [11, 12, 14]),
        (dict(filter_cfg=dict(filter_empty_gt=False, min_size=21)), [11, 12, 13]),
        (dict(filter_cfg=dict(filter_empty_gt=True), metainfo=dict(classes=['dog'])), [11]),
        (dict(filter_cfg=dict(filter_empty_gt=True), test_mode=True), [11, 12, 13, 14]),
        (dict(filter_cfg=dict(filter_empty_gt=True), indices=[2], serialize_data=True), [14]),
        (dict(indices=2, lazy_init=True, backend_args=None), [11, 12]),
    ],
)
def test_filters_and_indices_choose_images(pets, build_data, options, expected):
    assert [*labels_by_image(build_data(pets(**options)))] == expected


def test_small_boxes_are_ignored_only_on_request(pets, build_data):
    assert build_data(pets())[1]['gt_ignore_flags'].tolist() == [False, False]
    filtered = build_data(pets(filter_cfg=dict(bbox_min_size=9)))
    assert filtered[1]['gt_ignore_flags'].tolist() == [False, True]


def test_return_classes_gives_the_prompt(pets, build_data):
    sample = build_data(pets(return_classes=True, metainfo=dict(classes=['dog', 'cat'])))[0]
    assert sample['text'] == ['dog', 'cat'] and sample['custom_entities']


def test_proposals_are_found_by_image_for_any_part_of_a_split(pets, build_data, tmp_path):
    path = str(tmp_path / 'proposals.pkl')
    proposals = {
        f'images/{n}.png': dict(bboxes=np.full((1, 4), n), scores=np.ones(1)) for n in range(11, 15)
    }
    mmengine.dump(proposals, path)
    pipeline = [dict(type='LoadProposals')]
    sample = build_data(pets(split='train.held', proposal_file=path, pipeline=pipeline))[0]
    assert sample['proposals'].tolist() == [[sample['img_id']] * 4]
    del proposals['images/12.png']
    mmengine.dump(proposals, path)
    with pytest.raises(InputError, match=r'no proposals for 12\.png'):
        build_data(pets(proposal_file=path))


def test_the_wrappers_repeat_join_and_balance(pets, build_data):
    def ids(**wrapper):
        dataset = build_data(wrapper)
        assert dataset.metainfo['classes'] == ['cat', 'dog', 'bird']
        return [dataset[index]['img_id'] for index in range(len(dataset))]

    assert ids(type='RepeatDataset', dataset=pets(indices=2), times=2) == [11, 12, 11, 12]
    parts = [pets(split='train.rest'), pets(split='train.held')]
    assert sorted(ids(type='ConcatDataset', datasets=parts)) == [11, 12, 13, 14]
    balanced = ids(type='ClassBalancedDataset', dataset=pets(), oversample_thr=0.5)
    assert balanced == [11, 11, 12, 12, 13, 14]


@pytest.mark.parametrize(
    ('mix', 'dogs'),
    [
        (dict(type='Mosaic', img_scale=(200, 200), center_ratio_range=(1, 1)), 4),
        (dict(type='MixUp', img_scale=(200, 150), ratio_range=(1, 1)), 2),
        (dict(type='CopyPaste', paste_by_box=True), 1),  # a pasted dog hides the one below
    ],
    ids=lambda value: value['type'] if isinstance(value, dict) else '',
)
def test_images_mix(pets, build_data, mix, dogs):
    dataset = pets(metainfo=dict(classes=['dog']), indices=[0, 0])
    sample = build_data(dict(type='MultiImageMixDataset', dataset=dataset, pipeline=[mix]))[0]
    assert sample['gt_bboxes_labels'].tolist() == [0] * dogs


def test_the_samplers_see_shapes_classes_and_sources(pets, build_data):
    dataset = build_data(pets())
    batches = AspectRatioBatchSampler(DefaultSampler(dataset, shuffle=False), batch_size=3)
    assert [*batches] == [[0, 2, 3], [1]]
    rare = build_data(pets(metainfo=dict(classes=['dog', 'bird'])))
    assert Counter(ClassAwareSampler(rare, seed=0)) == {0: 2, 1: 2}
    joined = build_data(dict(type='ConcatDataset', datasets=[pets(indices=1), pets(indices=1)]))
    drawn = iter(MultiSourceSampler(joined, batch_size=3, source_ratio=[2, 1], seed=0))
    assert [next(drawn) for _ in range(3)] == [0, 0, 1]


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        (dict(name='absent'), 'not a prepared data set'),
        (dict(metainfo=dict(classes=['cow'])), "has no 'cow'"),
        (dict(data_root='data/coco', data_prefix=dict(img='val')), 'ignore data_root, data_prefix'),
        (dict(img_subdir='JPEGImages'), "has no 'img_subdir'"),
        (dict(filter_cfg=dict(minsize=32)), r"closest are \['min_size'"),
        (dict(filter_cfg=dict(min_size=500)), 'Loosen filter_cfg'),
        (dict(proposal_file='absent.pkl'), 'no such file'),
        (dict(pipeline=[dict(type='LoadAnnotations', with_mask=True)]), r'11\.png has an object'),
        (dict(pipeline=[dict(type='LoadAnnotations', with_seg=True)]), 'no semantic masks'),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(pets, build_data, options, message):
    with pytest.raises(InputError, match=message) as error:
        build_data(pets(**options))
    assert '\n' not in str(error.value)


def test_mmdets_own_inferencers_run_the_shipped_detector_without_its_data():
    name = 'histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400'
    config, weights = config_path(name), find_weights(name)
    photo = str(matplotlib.cbook.get_sample_data('grace_hopper.jpg', asfileobj=False))
    inferencer = DetInferencer(config, weights, device='cpu', show_progress=False)
    (found,) = inferencer(photo, return_vis=True)['predictions']
    classes = inferencer.model.dataset_meta['classes']
    assert classes[found['labels'][0]] == 'person' and found['scores'][0] > 0.8
    sample = inference_detector(init_detector(config, weights, device='cpu'), photo)
    assert sample.pred_instances.bboxes[0].tolist() == pytest.approx(found['bboxes'][0])
