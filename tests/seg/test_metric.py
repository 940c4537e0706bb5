import numpy as np
import pytest
import torch
from mmseg.evaluation import IoUMetric

from histnet_mm.seg.metric import StageIoUMetric


def evaluate(metric, predictions, labels, stages=None):
    metric.dataset_meta = dict(classes=list('abcde'))
    for index, (prediction, label) in enumerate(zip(predictions, labels, strict=True)):
        sample = dict(pred_sem_seg=dict(data=prediction), gt_sem_seg=dict(data=label))
        metric.process({}, [sample if stages is None else dict(sample, pred_stages=stages[index])])
    return metric.evaluate(len(labels))


def test_every_stage_scores_as_the_host_would_score_it(tmp_path):
    labels, stages = torch.randint(3, (3, 1, 9, 7)), torch.randint(4, (3, 2, 9, 7))
    labels[0], labels[1, 0, :4] = 255, 255
    scores = evaluate(StageIoUMetric(str(tmp_path / 'areas.npy')), stages[:, 1:], labels, stages)
    for prefix, stage in (('', 1), ('s1.', 0), ('s2.', 1)):
        for name, expected in evaluate(IoUMetric(), stages[:, stage, None], labels).items():
            assert scores[prefix + name] == pytest.approx(expected, abs=0.011)
    assert np.load(tmp_path / 'areas.npy')[:, 0, 2].sum() == (labels != 255).sum()
