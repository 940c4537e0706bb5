import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from histnet_mm.det.matching import MatchedSet, Truth, match
from histnet_mm.det.mistakes import Mistakes
from histnet_mm.results import Detections
from histnet_mm.tasks.thresholds import Thresholds

CLASSES = 4


def random_image(rng, guesses):
    """Return detections near objects of three classes, with crowds and tied scores."""
    count = rng.integers(6)
    corners = rng.uniform(0, 60, (count + 1, 2))
    boxes = np.hstack([corners, corners + rng.uniform(15, 40, (count + 1, 2))])
    labels, near = rng.integers(3, size=count + 1), rng.integers(count + 1, size=guesses)
    found = Detections(
        boxes[near] + rng.uniform(-4, 4, (guesses, 4)),
        rng.random(guesses).round(2),
        np.where(rng.random(guesses) < 0.8, labels[near], rng.integers(CLASSES, size=guesses)),
    )
    return found, Truth(boxes[:count], labels[:count], rng.random(count) < 0.2)


def cocos_scores(images):
    truths, results = [], []
    for image, (found, truth) in enumerate(images):
        for rows, entries, key in ((truth, truths, 'iscrowd'), (found, results, 'score')):
            extras = rows.is_crowd if key == 'iscrowd' else rows.scores
            for box, label, extra in zip(rows.boxes, rows.labels, extras, strict=True):
                bbox = [*box[:2], *box[2:] - box[:2]]
                entry = dict(image_id=image, category_id=label, bbox=bbox, area=bbox[2] * bbox[3])
                entries.append(dict(entry, id=len(entries) + 1, **{key: extra}))
    coco = COCO()
    ids = [[dict(id=i) for i in range(count)] for count in (len(images), CLASSES)]
    coco.dataset = dict(info={}, images=ids[0], categories=ids[1], annotations=truths)
    coco.createIndex()
    evaluation = COCOeval(coco, coco.loadRes(results), 'bbox')
    evaluation.evaluate(), evaluation.accumulate(), evaluation.summarize()
    return 100 * evaluation.stats[:3]


def matched(images):
    truths = [truth for _, truth in images]
    return MatchedSet.of([match(*image) for image in images], truths, CLASSES)


@pytest.mark.parametrize('seed', range(5))
def test_scores_are_those_of_pycocotools_on_the_whole_set(seed):
    rng = np.random.default_rng(seed)
    images = [random_image(rng, guesses) for guesses in (0, 3, 8, 8, 20, 20, 1, 450)]
    by_iou = [np.nanmean(matched(images).average_precisions(iou)) for iou in range(10)]
    assert [np.mean(by_iou), by_iou[0], by_iou[5]] == pytest.approx(cocos_scores(images))


def test_a_weight_counts_an_image_that_many_times():
    rng = np.random.default_rng(0)
    images = [random_image(rng, 8) for _ in range(6)]
    images = [(found._replace(scores=rng.random(8)), truth) for found, truth in images]
    weights = np.array([0, 2, 1, 3, 0, 1])
    repeated = [images[row] for row in np.repeat(range(6), weights)]
    assert matched(images).scores(weights)['mAP50'] == pytest.approx(cocos_scores(repeated)[1])


def test_each_kind_of_mistake_has_its_cell():
    box = [[10 * place, 0, 10 * place + 9, 9] for place in range(5)]
    truth = Truth(np.array(box[:4], float), np.array([0, 0, 1, 1]), np.arange(4) == 3)
    guesses = [(0, 0.9, 0), (0, 0.8, 0), (1, 0.7, 1), (3, 0.7, 1), (4, 0.6, 1), (2, 0.1, 1)]
    places, scores, labels = map(np.array, zip(*guesses, strict=True))
    found = Detections(np.array(box, float)[places], scores, labels)
    mistakes = Mistakes(match(found, truth), truth, threshold=0.5)
    # A hit, its duplicate, a wrong class, a box on nothing, and an object found too weakly.
    assert mistakes.confusions(nothing=9) == [(0, 0), (9, 0), (0, 1), (9, 1), (1, 9)]
    assert len(mistakes) == 5


def test_the_best_threshold_splits_no_tie():
    right = np.array([1, 1, 0, 0, 0, 0, 1])
    thresholds = Thresholds(np.array([0.9, 0.5, 0.5, 0.5, 0.5, 0.5, 0.2]), right, 1 - right, 3)
    assert thresholds.scores() == dict(threshold=0.2, precision=42.86, recall=100, F1=60)


def test_of_equally_good_thresholds_the_middle_one_is_best():
    right, wrong = np.array([0, 0, 0, 5]), np.array([5, 0, 0, 0])
    assert Thresholds(np.arange(4) / 4, right, wrong, 5).best == 0.5
