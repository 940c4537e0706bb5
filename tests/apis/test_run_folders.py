import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import CONFIGS, brief, state

from histnet_mm import InputError, config_path
from histnet_mm.apis import SegInferencer, load_inferencer, train
from histnet_mm.apis import test as score
from histnet_mm.cli.main import main


def cli(*arguments):
    main([str(argument) for argument in arguments])


def files(folder):
    return sorted(Path(folder).rglob('*'))


@pytest.fixture
def copied(trained, tmp_path):
    return lambda task: shutil.copytree(trained(task)[1].parent, tmp_path / "it's a copy [1].v2")


@pytest.mark.parametrize('task', CONFIGS)
def test_a_copied_run_predicts_and_scores_as_its_config_and_weights_do(
    trained, copied, scenes, tmp_path, task
):
    run, image, original = copied(task), scenes / 'images/val000.png', trained(task)[1].parent
    before = files(original)
    np.testing.assert_equal(load_inferencer(run)(image), load_inferencer(*trained(task))(image))
    options = {'test_evaluator.meteor': False} if task == 'caption' else {}
    assert score(run, options=options) == score(*trained(task), tmp_path / 'other', options)
    assert files(original) == before and list(run.glob('*/scores.json'))


def test_every_command_takes_a_run(copied, scenes, tmp_path):
    run, image = copied('seg'), scenes / 'images/val000.png'
    (run / 'notes.py').write_text('model = 1\nraise SystemExit("a script was run")\n')
    cli('infer', run, image, '--out', tmp_path / 'inferred')
    cli('explain', run, image, '--out', tmp_path / 'explained.png')
    cli('export', run, tmp_path / 'base', '--base-only')
    cli('export', CONFIGS['seg'], '--base-only', run, tmp_path / 'again')
    cli('test', run, '--work-dir', tmp_path / 'tested', run / 'base/final.pth')
    cli('publish', run, tmp_path / 'model.pth')
    (published,) = tmp_path.glob('model-*.pth')
    torch.testing.assert_close(state(published), dict(state(run / 'final.pth')))
    torch.testing.assert_close(*(state(tmp_path / name / 'base.pth') for name in ('base', 'again')))
    for written in ('inferred/masks/val000.png', 'explained.png', 'tested/*/scores.json'):
        assert list(tmp_path.glob(written))


def test_config_py_comes_before_a_dumped_config(copied):
    run = copied('seg')
    text = f'_base_ = {config_path(CONFIGS["seg"])!r}\nrandomness = dict(seed=77)\n'
    (run / 'config.py').write_text(text)
    assert SegInferencer(run).cfg.randomness.seed == 77


def test_a_captioner_needs_neither_its_old_folder_nor_its_convnets_configs(scenes, tmp_path):
    own = tmp_path / 'mine.py'
    own.write_text(f'_base_ = {config_path("manet_tiny_scenes")!r}\n')
    options = brief('caption', 1) | {'convnets.ma.config': str(own)}
    weights = train(CONFIGS['caption'], tmp_path / 'run', options)
    expected = load_inferencer(CONFIGS['caption'], weights)(scenes / 'images/val000.png')
    own.unlink()
    moved = (tmp_path / 'run').rename(tmp_path / 'moved')
    assert load_inferencer(moved)(scenes / 'images/val000.png') == expected


def test_a_folder_that_is_not_one_finished_run_is_refused(copied, tmp_path):
    run = copied('seg')
    with pytest.raises(InputError, match=r"not a run's folder.*Runs inside it: .*a copy"):
        load_inferencer(tmp_path)
    shutil.copy(run / f'{CONFIGS["seg"]}.py', run / 'other.py')
    with pytest.raises(InputError, match=r'several configs: histnet-fcn_tiny_scenes.py, other.py'):
        load_inferencer(run)
    (run / 'final.pth').unlink()
    for command in (['test', run], ['publish', run, tmp_path / 'a.pth']):
        with pytest.raises(SystemExit, match='has not finished'):
            cli(*command)
    with pytest.raises(SystemExit, match='needs a checkpoint'):
        cli('test', CONFIGS['seg'])
    with pytest.raises(SystemExit, match='a checkpoint and OUT'):
        cli('export', CONFIGS['seg'], tmp_path / 'out', '--onnx')


def test_an_untrained_folder_does_not_hide_a_shipped_name(trained, tmp_path, monkeypatch):
    config, weights = trained('seg')
    (tmp_path / config).mkdir()
    monkeypatch.chdir(tmp_path)
    assert SegInferencer(config, weights).cfg.filename == config_path(config)


def test_a_format_1_run_is_read_as_it_was_trained_and_not_as_it_was_last_tested(copied):
    run = copied('seg')
    (run / 'load_from.json').write_text('null')
    (logged,) = run.glob('*/vis_data/config.py')
    logged.write_text(logged.read_text() + "phase = dict(name='', train='all')\n")
    dumped = run / f'{CONFIGS["seg"]}.py'
    tested = "load_from = 'final.pth'\nmodel = dict(tta_model, module=model)\n"
    dumped.write_text(dumped.read_text() + tested)
    assert SegInferencer(run).cfg.model.type == 'HistEncoderDecoder'
