"""Scores that cannot be computed are left out, with the reason."""

import pytest
import torch

from histnet_mm.caption.metrics import CaptionMetric, MultiLabelMetric, RetrievalMetric
from histnet_mm.caption.scores import caption_scores

CAPTIONS = ['a dog runs on grass', 'two cats sleep in bed']
REFERENCES = [['A dog runs on grass.'], ['Two cats sleep on a sofa.']]


@pytest.fixture
def log(monkeypatch):
    lines = []
    monkeypatch.setattr('histnet_mm.tasks.unscored.print_log', lambda line, *_: lines.append(line))
    return lines


def evaluate(metric, samples):
    metric.process(None, samples)
    return metric.evaluate(len(samples))


@pytest.mark.parametrize('images', [1, 3])
def test_cider_needs_images_whose_references_differ(images, log):
    scores = caption_scores(CAPTIONS[:1] * images, REFERENCES[:1] * images, meteor=False)
    assert scores == pytest.approx({'ROUGE-L': 1} | {f'BLEU-{n}': 1 for n in range(1, 5)})
    assert len(log) == 1 and 'CIDEr' in log[0]


def test_bleu_is_left_out_for_orders_that_no_caption_reaches(log):
    scores = caption_scores(['a dog', 'two cats'], REFERENCES, meteor=False)
    assert [*scores] == ['BLEU-1', 'BLEU-2', 'ROUGE-L', 'CIDEr']
    assert log == ['Leaving out BLEU-3 and above: no caption has 3 words.']


def test_wordless_references_change_no_score(log):
    expected = caption_scores(CAPTIONS, REFERENCES, meteor=False)
    references = [[*REFERENCES[0], '...'], REFERENCES[1], ['?'], []]
    assert caption_scores([*CAPTIONS, 'a cow', ''], references, meteor=False) == expected
    assert len(log) == 1 and '2 of the 4 images' in log[0]


@pytest.mark.parametrize(
    ('captions', 'references', 'reason'),
    [(['', '.'], REFERENCES, 'wrote no word'), (CAPTIONS, [['.'], []], 'no reference')],
)
def test_nothing_is_scored_without_words(captions, references, reason, log):
    assert caption_scores(captions, references, meteor=False) == {}
    assert reason in log[0]


def test_a_wrong_caption_is_a_true_zero(log):
    scores = caption_scores(['w x y z', 'w x y z'], REFERENCES, meteor=False)
    assert len(scores) == 6 and max(scores.values()) < 1e-6 and log == []


def test_multi_label_map_needs_a_positive_and_numbers(log):
    def score(values, targets):
        pairs = zip(torch.tensor(values), torch.tensor(targets).bool(), strict=True)
        return evaluate(MultiLabelMetric(), [dict(scores=s, targets=t) for s, t in pairs])

    assert score([[0.9, 0.1], [0.2, 0.3]], [[0, 0], [1, 0]]) == dict(mAP=50)
    assert score([[0.9, 0.1], [0.2, 0.3]], [[0, 0], [0, 0]]) == {}
    assert score([[torch.nan, 0.1], [0.2, 0.3]], [[0, 0], [1, 0]]) == {}
    assert 'any of the labels' in log[0] and 'NaN' in log[1]


def test_retrieval_needs_two_images_and_numbers(log):
    def score(rows):
        samples = [dict(scores=torch.tensor(row), references=['a']) for row in rows]
        return evaluate(RetrievalMetric(), samples)

    assert score([[-1.0, -2.0], [-3.0, -4.0]])['s2i.R@1'] == 50
    assert score([[-1.0]]) == score([[-1.0, torch.nan], [-3.0, -4.0]]) == {}
    assert 'one image' in log[0] and 'NaN' in log[1]


def test_a_metric_takes_the_hosts_prefix(tmp_path):
    metric = CaptionMetric(meteor=False, results_file=str(tmp_path / 'a.json'), prefix='dev')
    sample = dict(image_id=1, caption=CAPTIONS[0], references=REFERENCES[0])
    assert evaluate(metric, [sample])['dev/ROUGE-L'] == 1
