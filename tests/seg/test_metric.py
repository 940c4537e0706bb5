import numpy as np
import pytest
import torch
from mmseg.evaluation import IoUMetric
from PIL import Image

from histnet_mm import InputError
from histnet_mm.seg.metric import ReweightedAreas, StageIoUMetric


def evaluate(metric, predictions, labels, stages=None):
    metric.dataset_meta = dict(classes=list('abcde'))
    for index, (prediction, label) in enumerate(zip(predictions, labels, strict=True)):
        sample = dict(pred_sem_seg=dict(data=prediction), gt_sem_seg=dict(data=label))
        sample['img_path'] = f'{index}.jpg'
        metric.process({}, [sample if stages is None else dict(sample, pred_stages=stages[index])])
    return metric.evaluate(len(labels))


@pytest.mark.parametrize(
    'options',
    [
        {},
        dict(iou_metrics=['mDice', 'mFscore'], beta=2),
        dict(nan_to_num=0),
        dict(iou_metrics='mDice'),
    ],
)
def test_every_stage_scores_as_the_host_would_score_it(options, tmp_path):
    labels, stages = torch.randint(3, (3, 1, 9, 7)), torch.randint(4, (3, 2, 9, 7))
    labels[0], labels[1, 0, :4] = 255, 255
    metric = StageIoUMetric(str(tmp_path / 'areas.npy'), **options)
    scores = evaluate(metric, stages[:, 1:], labels, stages)
    for prefix, stage in (('', 1), ('s1.', 0), ('s2.', 1)):
        for name, expected in evaluate(
            IoUMetric(**options), stages[:, stage, None], labels
        ).items():
            assert scores[prefix + name] == pytest.approx(expected, abs=0.011)
    assert np.load(tmp_path / 'areas.npy')[:, 0, 2].sum() == (labels != 255).sum()


@pytest.mark.parametrize('options', [{}, dict(nan_to_num=0)])
def test_a_void_split_has_no_score(options, tmp_path, capsys, monkeypatch):
    labels, metric = (
        torch.full((2, 1, 3, 3), 255),
        StageIoUMetric(str(tmp_path / 'a.npy'), **options),
    )
    monkeypatch.setattr('histnet_mm.tasks.unscored.print_log', lambda line, *_: print(line))
    assert evaluate(metric, labels * 0, labels, labels * 0) == {}
    assert 'all pixels of the 2 images are void' in capsys.readouterr().out
    with pytest.raises(InputError, match='0 of its 2 images have labels'):
        ReweightedAreas.of_areas_file(tmp_path / 'a.npy').scores(np.ones(2))


def test_a_wholly_wrong_prediction_scores_zero_but_has_no_f_score():
    labels = torch.zeros(1, 1, 3, 3).long()
    scores = evaluate(StageIoUMetric(iou_metrics=['mIoU', 'mFscore']), labels + 1, labels)
    assert scores == dict(aAcc=0, mIoU=0, mAcc=0, mPrecision=0, mRecall=0)


def test_void_stays_void_beside_another_ignore_index():
    labels, predictions = torch.tensor([[[[0, 255], [1, 2]]], [[[1, 1], [1, 1]]]]).split(1)
    assert evaluate(StageIoUMetric(ignore_index=0), predictions, labels)['aAcc'] == 50


def test_format_only_writes_masks_and_scores_nothing(tmp_path):
    predictions = torch.randint(5, (2, 1, 4, 6))
    metric = StageIoUMetric(format_only=True, output_dir=str(tmp_path), keep_results=True)
    assert evaluate(metric, predictions, [None, None]) == {}
    assert np.array_equal(Image.open(tmp_path / '1.png'), predictions[1, 0])


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        (dict(iou_metric=['mDice']), r"closest are \['iou_metrics'"),
        (dict(iou_metrics=['Dice']), r"closest are \['mDice'"),
        (dict(format_only=True), 'Give it an output_dir'),
    ],
)
def test_bad_options_are_refused_when_the_metric_is_built(options, message):
    with pytest.raises(InputError, match=message):
        StageIoUMetric(**options)


@pytest.mark.parametrize(
    ('labels', 'message'),
    [(torch.full((1, 1, 2, 2), 7), 'the label 7'), (torch.zeros(1, 1, 4, 4), 'follows Resize')],
)
def test_labels_that_do_not_fit_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        evaluate(StageIoUMetric(), torch.zeros(1, 1, 2, 2).long(), labels)
