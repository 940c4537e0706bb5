import json
import os
import pickle
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
import torch
from helpers import CONFIGS, ROOT, brief, run

from histnet_mm import InputError
from histnet_mm.apis import test as score
from histnet_mm.apis import train
from histnet_mm.apis.compare import Gain, gains
from histnet_mm.apis.report import add_gains
from histnet_mm.cli.main import main

NAME = '<script>"café" & $Ж_{$ <!-- gain -->'
CONTROLS = dict(seg='fcn_tiny_scenes', det='faster-rcnn_tiny_scenes')


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed((folder / 'report.html').read_text('utf-8'))
        self.scores = json.loads((folder / 'scores.json').read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key in ('src', 'href')]

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture(scope='module')
def reported(trained, tmp_path_factory):
    """Return a function that gives a run that was tested into itself, and the test's scores."""
    runs = {}

    def of(task):
        if task not in runs:
            folder = shutil.copytree(trained(task)[1].parent, tmp_path_factory.mktemp(task) / 'run')
            options = dict(
                seg={'test_evaluator.areas_file': str(folder / 'kept')},
                caption={'test_evaluator.meteor': False},
            )
            out = str(folder / 'kept.pkl') if task == 'det' else None
            runs[task] = folder, score(folder, options=options.get(task), out=out, report=folder)
        return runs[task]

    return of


@pytest.mark.parametrize(
    ('task', 'keys', 'titles'),
    [
        ('seg', ['mIoU', 'aAcc', 'mAcc'], ['Confusion matrix', 'What context changed']),
        ('det', [], ['Precision and recall', 'The worst images', 'What context changed']),
        ('caption', ['CIDEr', 'BLEU-1'], ['The worst captions', 'Scores by word']),
    ],
)
def test_a_report_is_whole_and_agrees_with_the_evaluator(reported, task, keys, titles):
    folder, evaluated = reported(task)
    page = Page(folder)
    assert {*titles, 'Training'} <= set(page.texts)
    assert page.links and all(link.startswith('data:image/') for link in page.links)
    assert page.scores['images'] == 6
    for key in keys:
        assert page.scores[key] == pytest.approx(evaluated[key], abs=1e-4)


def test_box_scores_are_cocos_whatever_the_evaluator(reported, tmp_path):
    folder, _ = reported('det')
    coco = score(
        folder, None, tmp_path, {'test_evaluator.metric': dict(_delete_=True, type='CocoMetric')}
    )
    scores = Page(folder).scores
    expected = [100 * coco[f'coco/bbox_mAP{ending}'] for ending in ('_50', '')]
    assert scores['mAP50'] > 1
    assert [scores['mAP50'], scores['mAP50-95']] == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize('task', ['seg', 'det'])
def test_names_stay_text_and_validation_images_are_called_so(trained, scenes, tmp_path, task):
    data = shutil.copytree(scenes, tmp_path / 'data', ignore=shutil.ignore_patterns('test.*'))
    for path in data.glob('*.json'):
        text = path.read_text().replace('"boat"', json.dumps(NAME))
        path.write_text(text.replace('val00', "<u>'val00"))
    for path in [*data.glob('*/val00*')]:
        path.rename(path.with_name(f"<u>'{path.name}"))
    options = {
        'test_dataloader.dataset.name': str(data),
        'default_hooks.checkpoint.check_classes': False,
    }
    score(*trained(task), tmp_path / 'work', options, report=tmp_path / 'report')
    add_gains(tmp_path / 'report', dict(mIoU=Gain(3, 2, 0.5, 1.5)))
    page = Page(tmp_path / 'report')
    assert NAME in page.texts and any(text.startswith("<u>'val00") for text in page.texts)
    assert not {'script', 'u'} & set(page.tags)
    assert page.scores['split'] == 'validation'
    assert not any('test image' in text for text in page.texts)


def test_context_is_reported_in_slide_mode_and_unasked(trained, tmp_path):
    slide = dict(mode='slide', crop_size=(64, 64), stride=(48, 48), report_stages=False)
    evaluated = score(*trained('seg'), tmp_path, {'model.test_cfg': slide}, report=tmp_path)
    texts = Page(tmp_path).texts
    assert texts[texts.index('mIoU of stage 1 (%)') + 1] == f'{evaluated["s1.mIoU"]:.1f}'


def test_two_processes_count_no_image_twice(trained, tmp_path):
    options = {'test_dataloader.dataset.indices': 5}
    score(*trained('seg'), tmp_path, options, report=tmp_path / 'one')
    launch = '-m', 'torch.distributed.run', '--standalone', '--nproc-per-node', 2
    flags = '--launcher', 'pytorch', '--work-dir', tmp_path, '--report', tmp_path / 'two'
    overrides = '--cfg-options', 'test_dataloader.dataset.indices=5'
    script = ROOT / 'tools/test.py', *trained('seg')
    run(
        *launch,
        *script,
        *flags,
        *overrides,
        cwd=tmp_path,
        env=os.environ | dict(GLOO_SOCKET_IFNAME='lo'),
    )
    one, two = Page(tmp_path / 'one'), Page(tmp_path / 'two')
    assert one.scores == two.scores and one.texts == two.texts


def test_a_folder_that_cannot_be_written_is_refused_before_the_test(trained, tmp_path):
    (tmp_path / 'file').touch()
    with pytest.raises(InputError, match='No report can be written'):
        score(*trained('seg'), tmp_path / 'work', report=tmp_path / 'file')
    assert not (tmp_path / 'work').exists()
    with pytest.raises(InputError, match='another --work-dir'):
        score(*trained('seg'), tmp_path / 'file')


def test_a_detector_that_finds_nothing_scores_zero(trained, tmp_path):
    score(*trained('det'), tmp_path, {'model.test_cfg.rcnn.score_thr': 1.0}, report=tmp_path)
    page = Page(tmp_path)
    assert page.scores['mAP50'] == page.scores['mAP50-95'] == 0
    assert 'threshold' not in page.scores and 'The worst images' in page.texts


def test_a_convnet_gets_its_scores(trained, tmp_path):
    evaluated = score(trained('caption')[1].parent / 'ml', work_dir=tmp_path, report=tmp_path)
    assert Page(tmp_path).scores['mAP'] == pytest.approx(evaluated['mAP'], abs=1e-4)


@pytest.mark.parametrize(('task', 'key'), [('seg', 'mIoU'), ('det', 'mAP50')])
def test_an_equal_control_gives_a_gain_that_goes_into_the_report(
    reported, tmp_path, caplog, task, key
):
    model = shutil.copytree(reported(task)[0], tmp_path / 'model')
    options = {'load_from': str(model / 'base/final.pth'), 'phases.1.train_cfg.max_iters': 24}
    control = train(CONTROLS[task], tmp_path / 'control', options).parent
    score(control, report=control)
    add_gains(model, {key: Gain(9, 1, 7, 9)})
    main(['compare', str(model), str(control), '--resamples', '40', '--report', str(model)])
    page, other = Page(model), Page(control).scores[key]
    assert page.scores[f'{key}_control'] == other
    assert page.scores[f'{key}_gain'] == pytest.approx(page.scores[key] - other, abs=0.011)
    assert page.texts.count('Gain over the control') == 1 and '+8.00' not in page.texts
    assert 'cannot be checked' not in caplog.text


def test_a_shorter_control_is_refused_as_a_folder_and_as_a_file(reported, tmp_path):
    model, _ = reported('seg')
    control = train(CONFIGS['seg'], tmp_path, brief('seg', 1)).parent
    score(control, options={'test_evaluator.areas_file': str(control / 'kept.npy')}, report=control)
    for name in ('', 'kept.npy'):
        with pytest.raises(InputError, match=r'trained for 36 steps, but .* for 3\.'):
            gains([model / name, control / name])
    assert np.load(control / 'kept.npy').shape == (6, 3, 3, 5)


def test_dumped_detections_carry_their_training_and_still_unpickle(reported, caplog):
    folder, evaluated = reported('det')
    gain = gains([folder / 'kept.pkl'] * 2, 'scenes', 40)['mAP']
    assert gain.model == pytest.approx(100 * evaluated['pascal_voc/mAP'], abs=1e-4)
    assert 'cannot be checked' not in caplog.text
    assert len(pickle.loads((folder / 'kept.pkl').read_bytes())) == 6
    with pytest.raises(InputError, match='different rules'):
        gains([folder, folder / 'kept.pkl'], 'scenes')


def test_missing_stale_and_damaged_results_are_refused(reported, tmp_path):
    folder = shutil.copytree(reported('seg')[0], tmp_path / 'run')
    torch.save({}, folder / 'final.pth')
    with pytest.raises(InputError, match='has changed since it was tested'):
        gains([folder] * 2)
    (folder / 'per_image.npz').write_bytes((folder / 'per_image.npz').read_bytes()[:200])
    with pytest.raises(InputError, match='damaged'):
        gains([folder] * 2)
    for untested in (tmp_path, reported('caption')[0]):
        with pytest.raises(InputError, match='no results of a segmentor or a detector'):
            gains([untested] * 2)
    with pytest.raises(InputError, match='holds no report'):
        add_gains(tmp_path, dict(mIoU=Gain(1, 1, 0, 0)))
