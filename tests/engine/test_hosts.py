"""The hosts' own unmodified scripts, and two processes."""

import json
import os
import re
import socket
import subprocess
import sys
import time

import pytest
import torch
from helpers import CONFIGS, ROOT, brief, flags, host_script, run, state

from histnet_mm import config_path
from histnet_mm.apis import test as score


@pytest.mark.parametrize('task', ['seg', 'det'])
def test_train_kill_resume_and_test(scenes, tmp_path, task):
    options = brief(task, 20) | {'default_hooks.checkpoint.interval': 2, 'log_level': 'INFO'}
    config = config_path(CONFIGS[task])
    command = [
        host_script(f'mm{task}', 'train.py'),
        config,
        '--work-dir',
        tmp_path,
        *flags(options),
    ]
    with subprocess.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None and not any(tmp_path.glob('context/iter_*.pth')):
            time.sleep(0.005)
        process.kill()
    assert not (tmp_path / 'final.pth').exists()
    base = (tmp_path / 'base' / 'final.pth').read_bytes()
    last = max(int(path.stem[5:]) for path in tmp_path.glob('context/iter_*.pth'))

    assert re.findall(r'resumed epoch: 0, iter: (\d+)', run(*command, '--resume')) == [str(last)]
    assert (tmp_path / 'base' / 'final.pth').read_bytes() == base

    script, weights = host_script(f'mm{task}', 'test.py'), tmp_path / 'final.pth'
    log = run(script, config, weights, '--work-dir', tmp_path, *flags(options))
    key = 's2.mIoU' if task == 'seg' else 's2.pascal_voc/mAP'
    assert f'{key}: {score(config, weights, tmp_path)[key]:.4f}' in log


def test_a_type_is_all_that_a_stock_config_needs(scenes, tmp_path):
    (tmp_path / 'mine.py').write_text("""
_base_ = 'mmseg::deeplabv3/deeplabv3_r50-d8_4xb4-20k_voc12aug-512x512.py'
custom_imports = dict(imports=['histnet_mm.seg'])
runner_type = 'HistRunner'
model = dict(
    decode_head=dict(type='HistASPPHead', in_channels=128, channels=8, num_classes=5),
    auxiliary_head=dict(in_channels=64, channels=8, num_classes=5),
    backbone=dict(stem_channels=4, base_channels=4), pretrained=None,
    data_preprocessor=dict(size=(128, 128)))
data = dict(_delete_=True, type='PreparedSegDataset', name='scenes', split='val',
            pipeline=[*_base_.train_pipeline[:2], _base_.train_pipeline[-1]])
train_dataloader = dict(dataset=data, num_workers=1)
val_dataloader = test_dataloader = dict(dataset=data, num_workers=1)
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1].transforms[0] = tta_pipeline[1].transforms[0][:2]
train_cfg = dict(max_iters=2)
""")
    common = tmp_path / 'mine.py', '--work-dir', tmp_path / 'run'
    assert 'decode.s2.loss_ce' in run(host_script('mmseg', 'train.py'), *common)
    log = run(host_script('mmseg', 'test.py'), *common, tmp_path / 'run' / 'iter_2.pth', '--tta')
    assert float(re.findall(r'aAcc: ([\d.]+)', log)[-1]) > 0


DUMP_HOOK = """
import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS

@HOOKS.register_module()
class Dump(Hook):
    priority = 'LOWEST'

    def after_train(self, runner):
        torch.save(runner.model.module.state_dict(), f'{runner.work_dir}/rank{runner.rank}.pt')
"""


@pytest.mark.parametrize('task', CONFIGS)
def test_two_processes_agree_with_each_other_and_with_one(scenes, tmp_path, task):
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        port = str(probe.getsockname()[1])
    (tmp_path / 'dump.py').write_text(DUMP_HOOK)
    hooks = "default_hooks = dict(dump=dict(type='Dump'))\n"
    config = f'_base_ = [{config_path(CONFIGS[task])!r}]\n{hooks}'
    config += "custom_imports = dict(imports=['dump'])\n"
    if task == 'caption':
        config += 'entry = dict(options=dict(default_hooks=default_hooks))\n'
        config += 'convnets = dict(ml=entry, ma=entry)\n'
    (tmp_path / 'config.py').write_text(config)
    environment = dict(os.environ, PYTHON=sys.executable, PYTHONPATH=str(tmp_path), PORT=port)
    environment |= dict(GLOO_SOCKET_IFNAME='lo', CUDA_VISIBLE_DEVICES='')
    command = [
        ROOT / 'tools/dist_train.sh',
        tmp_path / 'config.py',
        '2',
        '--work-dir',
        tmp_path / 'run',
    ]
    subprocess.run([*command, *flags(brief(task, 8))], env=environment, check=True, timeout=900)

    phases = sorted(path.parent for path in tmp_path.rglob('rank0.pt'))
    assert len(phases) == 3
    for folder in phases:
        first, second = (torch.load(folder / f'rank{rank}.pt') for rank in (0, 1))
        torch.testing.assert_close(first, second, rtol=0, atol=0)
        torch.testing.assert_close(dict(first), dict(state(folder / 'final.pth')), rtol=0, atol=0)
    last_phase = tmp_path / 'run' / ('' if task == 'caption' else 'joint')
    logs = (
        path.read_text().splitlines()
        for path in sorted(last_phase.glob('2*/vis_data/scalars.json'))
    )
    validated = json.loads([line for log in logs for line in log][-1])
    alone = score(
        CONFIGS[task],
        tmp_path / 'run/final.pth',
        tmp_path,
        {'test_dataloader.dataset.split': 'val'},
    )
    assert {key: validated[key] for key in alone} == pytest.approx(alone, abs=1e-4)
