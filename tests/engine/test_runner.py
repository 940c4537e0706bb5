"""What a program does to the runner, and what the machine does to a run."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from helpers import CONFIGS, Recorder, brief, file_size_limit, runner_of, state
from mmengine.config import config as mmengine_config
from mmengine.hooks import Hook

from histnet_mm import InputError
from histnet_mm.apis import load_inferencer, train
from histnet_mm.apis import test as score
from histnet_mm.engine import remedies
from histnet_mm.files import replacing, staging

QUICK = brief('seg', 2) | dict(val_dataloader=None, val_cfg=None, val_evaluator=None)


def test_hooks_and_edits_reach_every_phase(scenes, tmp_path):
    runner = runner_of('seg', tmp_path, QUICK)
    model, calls = runner.model, []
    model.backbone.requires_grad_(False)
    model.backbone.register_forward_hook(lambda *_: calls.append(1))
    stem = model.backbone.net.conv1.weight.clone()
    runner.register_hook(recorder := Recorder())
    assert runner.train() is model
    assert [name for name, _, _ in recorder.steps] == ['base'] * 2 + ['context'] * 2 + ['joint'] * 2
    assert len(calls) == 6
    final = state(tmp_path / 'final.pth')
    assert torch.equal(final['backbone.net.conv1.weight'], stem)
    torch.testing.assert_close(dict(model.state_dict()), dict(final))
    assert (
        runner.test()['s2.mIoU'] == score(CONFIGS['seg'], tmp_path / 'final.pth', tmp_path)['mIoU']
    )


def test_an_edit_that_cannot_reach_a_phase_is_refused(scenes, tmp_path):
    runner = runner_of('seg', tmp_path, QUICK | {'phases.1.model.decode_head.num_stages': 2})
    runner.model.decode_head.conv_seg.bias.data += 1
    with pytest.raises(InputError, match="phase 'context' builds its own model"):
        runner.train()
    runner = runner_of('seg', tmp_path, QUICK)
    runner.optim_wrapper = dict(optimizer=dict(type='SGD', lr=1))
    with pytest.raises(InputError, match='were replaced'):
        runner.train()


def test_a_second_run_in_one_directory_is_refused(scenes, tmp_path):
    class StartAnother(Hook):
        def before_train(self, runner):
            with pytest.raises(InputError, match='Another run is training'):
                train(CONFIGS['seg'], tmp_path, QUICK | {'optim_wrapper.optimizer.lr': 0.75})
            refusals.append(runner.work_dir)

    refusals, runner = [], runner_of('seg', tmp_path, QUICK | {'phases': [ONE_PHASE]})
    runner.register_hook(StartAnother())
    runner.train()
    assert len(refusals) == 1 and '0.75' not in next(tmp_path.glob('*.py')).read_text()


ONE_PHASE = dict(name='only', train='all', train_cfg=dict(max_iters=2))


def test_the_average_of_an_ema_hook_is_the_result(scenes, tmp_path):
    options = QUICK | dict(phases=[dict(ONE_PHASE, train_cfg=dict(max_iters=4))])
    runner = runner_of('seg', tmp_path, options | dict(custom_hooks=[dict(type='EMAHook')]))
    key = 'decode_head.conv_seg.weight'
    trained, saved = runner.train().state_dict()[key], torch.load(tmp_path / 'final.pth')
    assert torch.equal(trained, saved['state_dict'][key])
    assert not torch.equal(trained, saved['ema_state_dict'][f'module.{key}'])


def test_the_optimiser_has_a_group_for_each_rate_and_not_each_tensor(trained):
    groups = torch.load(trained('seg')[1].parent / 'joint/iter_12.pth')['optimizer']['param_groups']
    rates = sorted(group['initial_lr'] for group in groups)
    assert rates == pytest.approx([0.0005, 0.001, 0.005])


def test_a_zoo_name_may_stand_in_a_phase(scenes, tmp_path):
    name = 'histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256'
    phase = dict(ONE_PHASE, train_cfg=dict(max_iters=1), load_from=name)
    options = QUICK | {
        'phases': [phase],
        'model.decode_head.num_classes': 5,
        'train_dataloader.batch_size': 2,
        'train_dataloader.dataset.name': 'scenes',
    }
    options = {key: value for key, value in options.items() if not key.startswith('phases.')}
    key = 'backbone.net.conv_stem.weight'
    shipped = load_inferencer(name).model.state_dict()[key]
    assert torch.equal(state(train(name, tmp_path, options))[key], shipped)


def test_classes_in_another_order_are_refused(trained, scenes, tmp_path):
    other = shutil.copytree(scenes, tmp_path / 'other')
    info = json.loads((other / 'dataset.json').read_text())
    info |= dict(classes=['Fog', 'sky', 'sea', 'boat', 'bird'], objects=info['objects'][::-1])
    (other / 'dataset.json').write_text(json.dumps(info))
    data = {'test_dataloader.dataset.name': str(other)}
    for task, cause in (('seg', "Class 1 is 'sea'"), ('det', "Class 0 is 'boat'")):
        with pytest.raises(InputError, match=cause):
            score(*trained(task), tmp_path, data)
    with pytest.raises(InputError, match="'sea' in the training data"):
        train(CONFIGS['seg'], tmp_path, {'val_dataloader.dataset.name': str(other)})
    renamed = score(
        *trained('seg'), tmp_path, data | {'default_hooks.checkpoint.check_classes': False}
    )
    assert renamed['mIoU'] == score(*trained('seg'), tmp_path)['mIoU']


def test_context_layers_that_would_predict_at_random_are_refused(trained, tmp_path):
    config, weights = trained('seg')
    base, papers = weights.parent / 'base/final.pth', {'model.decode_head.residual': False}
    scores = score(config, base, tmp_path)
    assert scores['mIoU'] == scores['s1.mIoU']
    with pytest.raises(InputError, match='predict at random'):
        score(config, base, tmp_path, papers)
    with pytest.raises(InputError, match='predict at random'):
        load_inferencer(config, base, options=papers)
    with pytest.raises(InputError, match='other context layers'):
        load_inferencer(config, weights, options={'model.decode_head.fusion': 'scale_shift'})


def test_validation_scores_are_not_called_test_scores(trained, scenes, tmp_path):
    other = shutil.copytree(scenes, tmp_path / 'other', ignore=shutil.ignore_patterns('test.*'))
    options = {'test_dataloader.dataset.name': str(other), 'log_level': 'WARNING'}
    score(*trained('seg'), tmp_path / 'run', options)
    assert 'These are validation scores' in next(tmp_path.glob('run/*/*.log')).read_text()


def test_a_full_disk_is_one_line_and_the_run_goes_on_afterwards(scenes, tmp_path):
    with file_size_limit(50_000), pytest.raises(InputError, match=r'iter_2\.pth.*Free some space'):
        train(CONFIGS['seg'], tmp_path, QUICK)
    assert not list(tmp_path.rglob('*.partial-*')) and not list(tmp_path.rglob('*.pth'))
    assert torch.load(train(CONFIGS['seg'], tmp_path, QUICK, resume=True))['meta']['iter'] == 2


def test_ctrl_c_while_mmengine_formats_the_config_stays_ctrl_c(scenes, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    runner = runner_of('seg', tmp_path, QUICK)
    monkeypatch.setattr('yapf.yapflib.yapf_api.FormatCode', interrupt)
    monkeypatch.setattr(mmengine_config, 'FormatCode', interrupt, raising=False)
    for start in (runner.train, lambda: runner_of('seg', tmp_path, QUICK)):
        with pytest.raises(KeyboardInterrupt):
            start()


def test_a_killed_writers_folder_goes_and_a_live_writers_stays(tmp_path):
    code = 'import os, sys, histnet_mm.files as f\nwith f.staging(sys.argv[1]): os._exit(1)'
    subprocess.run([sys.executable, '-c', code, tmp_path / 'killed'])
    assert len(list(tmp_path.iterdir())) == 1
    with staging(tmp_path / 'live') as live, replacing(tmp_path / 'a') as partial:
        partial.write_text('a')
        assert live.exists() and not list(tmp_path.glob('.killed*'))
    assert [path.name for path in tmp_path.iterdir()] == ['a']


@pytest.mark.parametrize(
    ('device', 'cores', 'processes', 'workers'),
    [
        ('cpu', 2, 1, 0),
        ('cpu', 32, 1, 4),
        ('cuda', 4, 1, 3),
        ('cuda', 64, 1, 8),
        ('cuda', 16, 4, 3),
    ],
)
def test_loaders_follow_the_machine_unless_told(monkeypatch, device, cores, processes, workers):
    monkeypatch.setattr(remedies, 'get_device', lambda: device)
    monkeypatch.setattr(remedies, 'usable_cores', lambda: cores)
    monkeypatch.setenv('LOCAL_WORLD_SIZE', str(processes))
    loader = remedies.fitted_loader({})
    assert (loader['num_workers'], loader['pin_memory']) == (workers, device == 'cuda')
    told = remedies.fitted_loader(dict(num_workers=0, persistent_workers=True))
    assert (told['num_workers'], told['persistent_workers']) == (0, False)
