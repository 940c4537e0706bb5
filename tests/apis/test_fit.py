import json
import re
import shlex
import shutil

import pytest
import torch
from mmengine.config import Config

from histnet_mm.apis import load_inferencer
from histnet_mm.cli.main import main
from histnet_mm.engine.progress import ProgressBarHook
from histnet_mm.models.backbones import PretrainedBackbone


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr(PretrainedBackbone, 'init_weights', lambda self: None)


@pytest.fixture
def source(scenes, tmp_path):
    """A user's folder of six images, with all three kinds of labels and an awkward name."""
    source = tmp_path / "it's {{$MINE:x}}"
    for name in ('images', 'masks'):
        shutil.copytree(scenes / name, source / name, ignore=shutil.ignore_patterns('t*'))
    shutil.copy(scenes / 'val.instances.json', source / 'instances.json')
    shutil.copy(scenes / 'val.captions.json', source / 'captions.json')
    (source / 'classes.txt').write_text('fog\nsea\nsky\nboat\nbird\n')
    return source


def fit(*arguments):
    main(['fit', *map(str, arguments)])


def total_steps(run):
    return torch.load(run / 'final.pth')['meta']['histnet_mm']['run']['total_steps']


@pytest.mark.parametrize(('task', 'score'), [('seg', 'mIoU'), ('det', 'mAP50')])
def test_a_run_with_its_control_is_quiet_equal_and_movable(source, tmp_path, capsys, task, score):
    run = tmp_path / 'run'
    fit(source, '--task', task, '--steps', 5, '--size', 'small', '--control', '--work-dir', run)
    printed, scores = capsys.readouterr().out, json.loads((run / 'scores.json').read_text())
    assert 'mmengine' not in printed and 'Saving checkpoint' in (run / 'fit.log').read_text()
    assert f'validation images: {score} {scores[score]:.3g}' in printed
    assert f'{scores[score]:.2f} against {scores[f"{score}_control"]:.2f}' in printed
    assert total_steps(run) == total_steps(run / 'control') == 5
    assert not any('context' in key for key in torch.load(run / 'control/final.pth')['state_dict'])
    assert shlex.split(printed.splitlines()[-1])[1:] == ['histnet-mm', 'infer', str(run), 'IMAGES']

    moved = run.rename(tmp_path / 'moved')
    assert Config.fromfile(moved / 'config.py').data == str(moved / 'data')
    assert 'boat' in load_inferencer(moved).classes


def test_an_interrupted_captioner_is_resumed_by_its_folder(source, tmp_path, monkeypatch):
    def interrupt(hook, runner, **_):
        if runner.work_dir == str(run):  # the LSTM, after MA-Net
            raise KeyboardInterrupt

    run = tmp_path / 'run'
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match='130'):
        patch.setattr(ProgressBarHook, 'after_train_iter', interrupt)
        fit(source, '--task', 'caption', '--steps', 4, '--size', 'small', '--work-dir', run)
    convnet = (run / 'words/final.pth').read_bytes()
    with pytest.raises(SystemExit, match='fit --resume --work-dir'):
        fit(source, '--task', 'caption', '--work-dir', run)
    monkeypatch.setattr('histnet_mm.caption.scores._has_java', lambda: False, raising=False)
    fit('--resume', '--work-dir', run)
    assert (run / 'words/final.pth').read_bytes() == convnet and total_steps(run) == 2
    assert json.loads((run / 'scores.json').read_text())['split'] == 'validation'


def test_prepare_writes_the_config_that_fit_would(source, tmp_path, capsys, monkeypatch):
    main(['prepare', 'folder', str(source), '--name', str(tmp_path / 'mine')])
    commands = re.findall('Train with: (.*)', capsys.readouterr().out)
    assert [shlex.split(line)[-1] for line in commands] == [
        str(tmp_path / f'mine/mine-{task}.py') for task in ('seg', 'det', 'caption')
    ]
    monkeypatch.setattr('histnet_mm.apis.fitting.resume_fit', lambda folder, control: folder)
    fit(tmp_path / 'mine', '--task', 'det', '--work-dir', tmp_path / 'run')
    ours, prepared = (Config.fromfile(tmp_path / p) for p in ('run/config.py', 'mine/mine-det.py'))
    assert ours.to_dict() == prepared.to_dict()


@pytest.mark.parametrize(
    ('flags', 'cause'),
    [
        ([], 'Choose one with --task'),
        (['--task', 'caption', '--control'], 'no HistNet stage'),
        (['--task', 'seg', '--minutes', '0'], 'positive'),
        (['--resume'], 'only --work-dir'),
    ],
)
def test_a_refused_command_leaves_nothing(source, tmp_path, flags, cause):
    with pytest.raises(SystemExit, match=cause):
        fit(source, '--work-dir', tmp_path / 'run', *flags)
    assert not (tmp_path / 'run').exists()
