"""A resume does what the config says, or refuses and names the difference."""

import shutil
from pathlib import Path

import pytest
import torch
from helpers import CONFIGS, Recorder, runner_of, state
from hypothesis import given
from hypothesis import strategies as st
from mmengine.config import Config
from mmengine.optim import CosineAnnealingLR, LinearLR, MultiStepLR

from histnet_mm import InputError
from histnet_mm.apis import train
from histnet_mm.data.scenes import write_scenes
from histnet_mm.engine.schedule import replay
from histnet_mm.engine.settings import read_config_text

NO_VALIDATION = dict(val_dataloader=None, val_cfg=None, val_evaluator=None)
OPTIONS = {f'phases.{index}.train_cfg.max_iters': 4 for index in range(3)} | {
    'model.decode_head.channels': 2,
    'default_hooks.checkpoint.interval': 2,
    **NO_VALIDATION,
}


def resume(folder, changes=None, save=True):
    """Return the phase, step and highest rate of each step that is trained."""
    runner = runner_of('seg', folder, OPTIONS | (changes or {}) | dict(resume=save))
    runner.register_hook(recorder := Recorder())
    runner.train()
    return recorder.steps


def contents(folder):
    kept = ('*.pth', '*.py', 'run.json')
    files = (path for pattern in kept for path in folder.rglob(pattern))
    return {path: path.read_bytes() for path in files if 'vis_data' not in path.parts}


@pytest.fixture(scope='module')
def finished(scenes, tmp_path_factory):
    return train(CONFIGS['seg'], tmp_path_factory.mktemp('run'), OPTIONS).parent


@pytest.fixture
def run(finished, tmp_path):
    """A finished run, moved to another place."""
    return shutil.copytree(finished, tmp_path / 'run')


def delete(folder, *patterns):
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def poly(rate, step, steps):
    return pytest.approx(rate * (1 - step / (steps - 1)), abs=1e-9)


def test_a_longer_last_phase_follows_the_new_schedule(run):
    before = state(run / 'final.pth')
    steps = resume(run, {'phases.2.train_cfg.max_iters': 7})
    assert steps == [('joint', step, poly(0.005, step, 7)) for step in (4, 5, 6)]
    key = 'decode_head.conv_seg.weight'
    assert not torch.equal(state(run / 'final.pth')[key], before[key])
    assert resume(run, {'phases.2.train_cfg.max_iters': 7}) == []
    with pytest.raises(InputError, match='max_iters is 4, and was 7'):
        resume(run)


def test_the_phase_in_progress_takes_a_new_rate_and_the_next_one_follows(run):
    delete(run, 'final.pth', 'joint', 'context/final.pth', 'context/iter_4.pth')
    steps = resume(run, {'phases.1.lr_scale': 0.1})
    assert steps[:2] == [('context', step, poly(0.001, step, 4)) for step in (2, 3)]
    assert steps[2:] == [('joint', step, poly(0.005, step, 4)) for step in range(4)]


@pytest.mark.parametrize(
    ('changes', 'cause'),
    [
        ({'optim_wrapper.optimizer.lr': 0.02}, r"lr is 0.02, and was 0.01 for phase 'base'"),
        ({'phases.0.train_cfg.max_iters': 9}, r"max_iters is 9, and was 4 for phase 'base'"),
        ({'phases.2.lr_scale': 0.1}, 'lr is 0.001, and was 0.005, but .* trained to 4 already'),
        ({'model.decode_head.dropout_ratio': 0.5}, 'dropout_ratio is 0.5, and was 0'),
        ({'phases.1.name': 'renamed'}, 'comes after the phases'),
        ({'load_from': 'other.pth'}, "load_from is 'other.pth', and was None"),
        ({'default_hooks.checkpoint.out_dir': 'elsewhere'}, "out_dir is 'elsewhere'"),
    ],
)
def test_a_change_that_would_be_ignored_is_named_and_nothing_is_touched(run, changes, cause):
    before = contents(run)
    with pytest.raises(InputError, match=cause):
        resume(run, changes)
    assert contents(run) == before


def test_data_may_move_but_not_change(run, scenes, tmp_path):
    moved = shutil.copytree(scenes, tmp_path / 'moved')
    free = {'train_dataloader.num_workers': 0, 'model.decode_head.prediction': 'mean'}
    assert resume(run, free | {'train_dataloader.dataset.name': str(moved)}) == []
    write_scenes(tmp_path / 'scenes', train=32, held_out=6, seed=1)
    with pytest.raises(InputError, match='holds other images or labels'):
        resume(run, {'train_dataloader.dataset.name': str(tmp_path / 'scenes')})


@pytest.mark.parametrize('deleted', [['*/iter_*.pth'], ['joint'], ['base', 'context', 'joint']])
def test_a_finished_run_without_its_saves_is_neither_overwritten_nor_lengthened(run, deleted):
    delete(run, *deleted)
    weights = (run / 'final.pth').read_bytes()
    with pytest.raises(InputError, match='already holds a run'):
        resume(run, save=False)
    with pytest.raises(InputError, match="optimiser's latest state"):
        resume(run, {'phases.2.train_cfg.max_iters': 7})
    assert resume(run) == [] and (run / 'final.pth').read_bytes() == weights


def test_a_named_save_is_taken_or_refused(run, trained, tmp_path):
    copy = shutil.copy(run / 'joint/iter_2.pth', tmp_path / 'copy.pth')
    for save, cause in (
        (run / 'joint/iter_3.pth', 'no such checkpoint'),
        (run / 'base/iter_4.pth', 'not a save of the latest phase'),
        (run / 'final.pth', "no optimiser's state"),
        (trained('seg')[1].parent / 'joint/iter_12.pth', 'another run'),
    ):
        with pytest.raises(InputError, match=cause):
            resume(run, save=str(save))
    assert [step for _, step, _ in resume(run, save=str(copy))] == [2, 3]
    assert len(resume(run, dict(load_from=str(copy)))) == 2  # as mmdet's script passes it


def test_runs_that_share_an_out_dir_keep_to_their_own_saves(scenes, tmp_path):
    shared = {'default_hooks.checkpoint.out_dir': str(tmp_path / 'saves')}
    one, other = tmp_path / 'one/run', tmp_path / 'other/run'
    resume(one, shared, save=False)
    assert len(resume(other, shared)) == 12
    delete(one, 'final.pth', 'joint/final.pth')
    assert resume(one, shared) == [] and (one / 'final.pth').exists()
    assert len(list(tmp_path.glob('saves/*/joint/iter_4.pth'))) == 2


def test_a_run_keeps_its_start_when_mmdet_clears_load_from(finished, tmp_path):
    start = dict(load_from=str(finished / 'base/final.pth'))
    assert {phase for phase, _, _ in resume(tmp_path, start, save=False)} == {'context', 'joint'}
    delete(tmp_path, 'final.pth', 'context', 'joint')
    assert {phase for phase, _, _ in resume(tmp_path)} == {'context', 'joint'}


def test_a_format_1_run_resumes_under_the_same_rules(scenes, tmp_path):
    """Release 5ecfe50 wrote it with these options, and was stopped in its last phase."""
    run = shutil.copytree(Path(__file__).with_name('format_1'), tmp_path / 'run')
    (run / 'joint/.77.iter_4.pth').write_bytes(b'cut short')
    with pytest.raises(InputError, match="max_iters is 5, and was 4 for phase 'context'"):
        resume(run, {'phases.1.train_cfg.max_iters': 5})
    assert resume(run) == [('joint', step, poly(0.005, step, 4)) for step in (2, 3)]
    assert not list(run.glob('joint/.*'))
    assert resume(run, {'phases.2.train_cfg.max_iters': 6}) == [
        ('joint', step, poly(0.005, step, 6)) for step in (4, 5)
    ]


@given(epochs=st.integers(0, 4), length=st.integers(1, 5))
def test_replaying_a_schedule_gives_the_rate_that_training_would_have_reached(epochs, length):
    def schedulers():
        optimizer = torch.optim.SGD([torch.nn.Parameter(torch.ones(1))], lr=1)
        return optimizer, [
            LinearLR(optimizer, 0.1, end=4, by_epoch=False),
            CosineAnnealingLR(optimizer, end=25, by_epoch=False),
            MultiStepLR(optimizer, [1, 3]),
        ]

    (trained, live), (resumed, replayed) = schedulers(), schedulers()
    for _ in range(epochs):
        for scheduler in [*live[:2] * length, live[2]]:
            trained.step()
            scheduler.step()
    replay(replayed, epochs * length, epochs)
    assert resumed.param_groups[0]['lr'] == trained.param_groups[0]['lr']


def test_a_printed_config_is_read_back_without_being_run():
    values = dict(a=dict(b=[1, dict(c=(2, None))], d={'e.f': -1e-3}), g="it's")
    expected = dict(a=dict(b=[1, dict(c=[2, None])], d={'e.f': -1e-3}), g="it's")
    assert read_config_text(Config(values).pretty_text) == expected
    assert read_config_text('x = exit()') == dict(x='exit()')
