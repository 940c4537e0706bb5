"""VOC's and COCO's scores are of the images and classes tested, or are left out with a reason."""

import json

import pytest
import torch
from mmengine.config import Config

from histnet_mm import InputError
from histnet_mm.det.metric import StageMetric, wrap_host_metrics

PIPELINE = [dict(type=name) for name in ('LoadImageFromFile', 'LoadAnnotations', 'PackDetInputs')]
COCO, VOC = dict(type='CocoMetric'), dict(type='VOCMetric')
BOTH = pytest.mark.parametrize(
    ('metric', 'key'), [(COCO, 'coco/bbox_mAP'), (VOC, 'pascal_voc/mAP')], ids=['coco', 'voc']
)


def perfect(truth):
    return dict(truth, scores=torch.ones(len(truth['labels'])))


def nothing(truth):
    return dict(bboxes=torch.zeros(0, 4), labels=torch.zeros(0).long(), scores=torch.zeros(0))


def a_corner(truth):
    return perfect(dict(bboxes=torch.tensor([[0.0, 0, 1, 1]]), labels=torch.tensor([0])))


@pytest.fixture
def data(pets):
    return lambda **options: pets(**dict(pipeline=PIPELINE, test_mode=True) | options)


@pytest.fixture
def score(build_data, monkeypatch):
    monkeypatch.setattr('histnet_mm.tasks.unscored.print_log', lambda line, *_: print(line))

    def score(metric, dataset, detect=perfect, stages=()):
        dataset, metric = build_data(dataset), StageMetric(metric)
        metric.dataset_meta = dataset.metainfo
        for index in range(len(dataset)):
            sample = dataset[index]['data_samples'].to_dict()
            truth = dict(sample['gt_instances'], bboxes=sample['gt_instances']['bboxes'].tensor)
            ignored = sample['ignored_instances']
            ignored['bboxes'] = ignored['bboxes'].tensor
            found = dict(detect(truth), stages=[stage(truth) for stage in stages])
            metric.process({}, [dict(sample, gt_instances=truth, pred_instances=found)])
        return metric.evaluate(len(dataset))

    return score


@BOTH
@pytest.mark.parametrize(
    'options',
    [
        dict(indices=[1]),
        dict(indices=[1, 0, 1]),
        dict(split='train.rest'),
        dict(metainfo=dict(classes=['bird', 'cat', 'dog'])),
        dict(metainfo=dict(classes=['dog'])),
    ],
)
def test_a_perfect_detector_is_perfect_on_any_part_of_the_data(score, data, metric, key, options):
    assert score(metric, data(**options))[key] == pytest.approx(1)


def test_a_held_part_is_scored_alone(score, data, scenes):
    assert score(COCO, data(name=str(scenes), split='train.held'))['coco/bbox_mAP'] == 1


@pytest.mark.parametrize('own_file', [False, True])
def test_classwise_scores_and_written_ids_follow_the_names(score, data, tmp_path, own_file, capsys):
    def only_dogs(truth):
        return perfect({key: value[truth['labels'] == 0] for key, value in truth.items()})

    dataset = data(metainfo=dict(classes=['dog', 'bird', 'cat']), indices=[0])
    metric = dict(COCO, classwise=True, outfile_prefix=str(tmp_path / 'found'))
    metric['ann_file'] = f'{dataset["name"]}/train.instances.json' if own_file else None
    scores = score(metric, dataset, only_dogs)
    assert (scores['coco/dog_precision'], scores['coco/cat_precision']) == (1, 0)
    assert (scores['coco/bbox_mAP_l'], scores['coco/bbox_mAP_m']) == (1, 0)
    assert not {'coco/bird_precision', 'coco/bbox_mAP_s'} & set(scores)
    assert 'Leaving out coco/bird_precision, coco/bbox_mAP_s' in capsys.readouterr().out
    (written,) = json.loads((tmp_path / 'found.bbox.json').read_text())
    assert (written['image_id'], written['category_id']) == (11, 7)


@BOTH
def test_only_a_wrong_detection_scores_zero(score, data, metric, key, capsys):
    scores = score(metric, data(indices=1), a_corner, stages=[nothing, perfect])
    assert scores[key] == 0 and scores[f's2.{key}'] == pytest.approx(1)
    assert not any(name.startswith('s1.') for name in scores)
    assert 'the model found nothing' in capsys.readouterr().out


@BOTH
def test_images_without_objects_have_no_score(score, data, metric, key, capsys):
    assert score(metric, data(indices=[2, 3]), a_corner) == {}
    assert 'no object to find' in capsys.readouterr().out


def test_format_only_writes_detections_and_scores_nothing(score, data, tmp_path):
    metric = dict(COCO, format_only=True, outfile_prefix=str(tmp_path / 'found'))
    assert score(metric, data(), stages=[perfect]) == {}
    assert len(json.loads((tmp_path / 'found.bbox.json').read_text())) == 4


def test_thresholds_and_recalls_can_be_chosen(score, data):
    scores = score(dict(COCO, iou_thrs=[0.5]), data())
    assert scores['coco/bbox_mAP_50'] == 1 and 'coco/bbox_mAP_75' not in scores
    assert score(dict(COCO, metric='proposal'), data(indices=1))['coco/AR@100'] == 1
    assert score(dict(VOC, iou_thrs=(0.5, 0.75)), data(indices=1))['pascal_voc/AP75'] == 1


def test_concatenated_sets_have_a_voc_score_but_no_coco_score(score, data):
    parts = [data(split='train.rest'), data(split='train.held', test_mode=False)]
    joined = dict(type='ConcatDataset', datasets=parts)
    assert score(VOC, joined)['pascal_voc/mAP'] == pytest.approx(1)
    with pytest.raises(InputError, match='share image ids'):
        score(COCO, joined)
    parts[1]['metainfo'] = dict(classes=['dog', 'cat', 'bird'])
    with pytest.raises(InputError, match='differ in their classes'):
        score(VOC, joined)


@pytest.mark.parametrize(
    ('metric', 'message'),
    [
        (dict(VOC, classwise=True), "VOCMetric has no 'classwise'"),
        (dict(VOC, metric='recall'), 'fails in mmdet'),
        (dict(VOC, scale_ranges=[(0, 32)]), 'fails in mmdet'),
        (dict(COCO, metric='proposal_fast'), 'fails in mmdet'),
        (dict(COCO, ann_file='absent.json'), 'no such file'),
        (dict(COCO, format_only=True), 'needs an outfile_prefix'),
        (dict(COCO, classwise=True, iou_thrs=[0.5]), 'six or more'),
        (dict(COCO, proposal_nums=(100,)), 'three counts'),
        (dict(COCO, metric_items=['AP50']), "no 'AP50'"),
        (COCO, 'test_mode=True'),
    ],
)
def test_what_cannot_work_is_refused_before_any_image(metric, message):
    with pytest.raises(InputError, match=message):
        StageMetric(metric).dataset_meta = dict(classes=['cat'])


def test_bare_metrics_are_wrapped_on_prepared_data_only():
    dump = dict(type='DumpDetResults', out_file_path='a.pkl')
    cfg = Config(dict(val_evaluator=COCO, test_evaluator=[COCO, dump]))
    cfg.val_dataloader = dict(dataset=dict(type='CocoDataset'))
    cfg.test_dataloader = dict(dataset=dict(type='PreparedDetDataset'))
    wrap_host_metrics(cfg)
    assert cfg.val_evaluator == COCO
    assert cfg.test_evaluator == [dict(type='StageMetric', metric=COCO), dump]
