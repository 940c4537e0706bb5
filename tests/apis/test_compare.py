import pickle

import numpy as np
import pytest
import torch
from mmdet.evaluation import DumpDetResults, eval_map

from histnet_mm import InputError
from histnet_mm.apis.compare import gains
from histnet_mm.cli.main import main


@pytest.fixture
def compare(tmp_path, capsys):
    """Run the command on one-class runs, each given as its images' correct pixels out of 100."""

    def run(*runs, pixels=None):
        paths = [str(tmp_path / f'{index}.npy') for index in range(len(runs))]
        for path, correct, total in zip(paths, runs, pixels or [100] * len(runs), strict=True):
            np.save(path, [[[[count], [count], [total]]] for count in correct])
        main(['compare', *paths])
        return capsys.readouterr().out.splitlines()[0]

    return run


def test_images_are_paired_so_their_difficulty_does_not_widen_the_interval(compare):
    assert compare([12, 52, 92], [10, 50, 90]) == 'aAcc: 52.00 against 50.00, +2.00 [+2.00, +2.00]'


def test_the_interval_covers_images(compare):
    assert compare([54, 50], [50, 50]) == 'aAcc: 52.00 against 50.00, +2.00 [+0.00, +4.00]'


def test_the_interval_covers_seeds(compare):
    line = compare([51, 51], [50, 50], [65, 65], [60, 60])
    assert line == 'aAcc: 58.00 against 55.00, +3.00 [+1.00, +5.00]'


@pytest.mark.parametrize(
    ('runs', 'pixels', 'cause'),
    [
        ([[1], [1], [1]], None, 'in pairs'),
        ([[1], [1, 1]], None, 'same images'),
        ([[1], [1]], [100, 99], 'same images'),
    ],
)
def test_unlike_runs_are_refused(compare, runs, pixels, cause):
    with pytest.raises(SystemExit, match=cause):
        compare(*runs, pixels=pixels)


@pytest.mark.parametrize('name', ['a.npy', 'a.pkl'])
@pytest.mark.parametrize('content', [b'', b'text', pickle.dumps([print])])
def test_other_files_are_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        gains([tmp_path / name] * 2)


def test_a_pickle_runs_nothing(tmp_path):
    class Writes:
        def __reduce__(self):
            return open, (str(tmp_path / 'ran'), 'w')

    (tmp_path / 'a.pkl').write_bytes(pickle.dumps(Writes()))
    with pytest.raises(InputError, match='holds code'):
        gains([tmp_path / 'a.pkl'] * 2)
    assert not (tmp_path / 'ran').exists()


def test_detections_score_as_in_the_host_and_a_zero_weight_drops_an_image(scenes, tmp_path):
    from histnet_mm.det.dataset import PreparedDetDataset
    from histnet_mm.det.reweighted import ReweightedDetections

    rng, results, truths, found = np.random.default_rng(0), [], [], []
    dataset = PreparedDetDataset(str(scenes), 'test', test_mode=True)
    for image in dataset.load_data_list():
        boxes, labels = (
            np.array([i[k] for i in image['instances']]) for k in ('bbox', 'bbox_label')
        )
        guesses = np.tile(boxes, (3, 1)) + rng.normal(0, 3, (3 * len(boxes), 4))
        guessed = dict(bboxes=guesses, scores=rng.random(len(guesses)), labels=np.tile(labels, 3))
        tensors = {key: torch.from_numpy(value) for key, value in guessed.items()}
        results.append(dict(img_id=image['img_id'], pred_instances=tensors))
        truths.append(dict(bboxes=boxes, labels=labels))
        scored = np.column_stack([guesses, guessed['scores']])
        classes = range(len(dataset.metainfo['classes']))
        found.append([scored[guessed['labels'] == label] for label in classes])
    DumpDetResults(str(tmp_path / 'a.pkl')).compute_metrics(results)
    weights = np.array([0, *[1] * (len(results) - 1)])
    options = dict(eval_mode='11points', use_legacy_coordinate=True, logger='silent', nproc=1)
    expected, _ = eval_map(found[1:], truths[1:], **options)
    actual = ReweightedDetections(tmp_path / 'a.pkl', str(scenes)).scores(weights)['mAP']
    assert 0 < expected < 1 and actual == pytest.approx(100 * expected)


def test_files_without_a_training_record_are_compared_with_one_warning(compare, caplog):
    assert compare([52], [50]).startswith('aAcc: 52.00')
    (warning,) = caplog.messages
    assert 'cannot be checked' in warning and '0.npy' in warning and '1.npy' in warning
