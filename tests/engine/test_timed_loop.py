"""The clock is a fake one, which a hook advances."""

from types import SimpleNamespace

import pytest
import torch
from helpers import Recorder, runner_of, state
from mmengine.hooks import Hook

from histnet_mm import InputError
from histnet_mm.engine import timed_loop

TIMED = {
    'phases': None,
    'train_cfg': dict(_delete_=True, type='TimedTrainLoop', max_minutes=1),
    'param_scheduler': [dict(type='ProgressLR', by_epoch=False)],
    'val_dataloader.dataset.indices': 1,
    'default_hooks.checkpoint.interval': 2,
    'model.decode_head.channels': 2,
}


class Clock(Hook):
    def __init__(self, monkeypatch, step, validation, stop_at=None):
        self.now, self.step, self.validation, self.stop_at = 0, step, validation, stop_at
        self.validated = []
        monkeypatch.setattr(timed_loop, 'time', SimpleNamespace(monotonic=lambda: self.now))

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        if runner.iter == self.stop_at:
            raise KeyboardInterrupt
        self.now += self.step(runner.iter)

    def before_val(self, runner):
        self.now += self.validation
        self.validated.append(runner.iter)


def rates(folder, clock, options=None):
    runner = runner_of('seg', folder, TIMED | (options or {}))
    runner.register_hook(recorder := Recorder())
    runner.register_hook(clock)
    runner.train()
    return [rate for _, _, rate in recorder.steps]


@pytest.mark.parametrize('step', [lambda _: 4, lambda index: 9 if index < 2 else 2])
def test_the_minutes_hold_with_validation_and_a_changing_speed(scenes, tmp_path, monkeypatch, step):
    clock = Clock(monkeypatch, step, validation=6)
    used = rates(tmp_path, clock)
    assert clock.now == pytest.approx(60, abs=2)
    assert len(clock.validated) == 2 and clock.validated[-1] == len(used)
    assert used[0] == pytest.approx(0.001) and used[-1] < 0.001 < 0.007 < max(used)


def test_a_resumed_run_takes_only_the_time_that_is_left(scenes, tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        rates(tmp_path, Clock(monkeypatch, lambda _: 5, 0, stop_at=8))
    clock = Clock(monkeypatch, lambda _: 5, 0)
    used = rates(tmp_path, clock, dict(resume=True))
    # A save knows the time up to the start of its own step, which was 35 s.
    assert clock.now == 25 and used == sorted(used, reverse=True) and used[0] < 0.005


def test_steps_give_a_fixed_line_and_the_best_weights_end_the_run(scenes, tmp_path, monkeypatch):
    class Scores(Hook):
        def after_val_epoch(self, runner, metrics=None):
            metrics['mIoU'] = {2: 10, 4: 30, 8: 20}[runner.iter]

    options = TIMED | {
        'train_cfg': dict(_delete_=True, type='TimedTrainLoop', max_iters=8, val_at=[0.25, 0.5, 1]),
        'param_scheduler': [dict(type='ProgressLR', span=(0.2, 1), warmup=0, by_epoch=False)],
        'default_hooks.checkpoint': dict(save_best='mIoU', end_with_best=True, max_keep_ckpts=4),
    }
    runner = runner_of('seg', tmp_path, options)
    runner.register_hook(recorder := Recorder())
    runner.register_hook(Scores())
    runner.train()
    assert [r for _, _, r in recorder.steps] == pytest.approx([0.001 * (8 - i) for i in range(8)])
    torch.testing.assert_close(state(tmp_path / 'final.pth'), state(tmp_path / 'iter_4.pth'))
    assert torch.load(tmp_path / 'final.pth')['meta']['histnet_mm']['run']['total_steps'] == 8


def test_a_scheduler_that_needs_to_know_the_steps_is_refused(scenes, tmp_path):
    options = TIMED | {'param_scheduler': [dict(type='PolyLR', by_epoch=False)]}
    with pytest.raises(InputError, match='PolyLR needs an end'):
        runner_of('seg', tmp_path, options).train()
