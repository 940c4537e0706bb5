import importlib
import os
import time
from functools import partial

import pytest
import torch
from helpers import ROOT, run


def test_every_check_passes_in_small_on_a_cpu(tmp_path):
    environment = dict(os.environ, CUDA_VISIBLE_DEVICES='')
    printed = run(ROOT / 'tools/gpu_check.py', '--small', '--work-dir', tmp_path, env=environment)
    for task in ('seg', 'det', 'caption'):
        for name in (task, f'{task} --amp'):
            assert f'ok      {name}: resumed at step 2, 2 of 2 images' in printed
    assert '| histogram against torch.compile | 2x | | not measured |' in printed
    assert '| loss against mmseg | 2x |' in printed and '11 of 11 checks passed' in printed


@pytest.fixture
def gpu_check(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / 'tools')
    monkeypatch.setattr(os, 'environ', dict(os.environ))
    return importlib.import_module('gpu_check')


def test_a_wrong_gradient_is_caught(gpu_check):
    compare, tensors = gpu_check.kernels.compare, [torch.rand(9)]
    compare(torch.square, lambda x: x * x, tensors, 'cpu')
    with pytest.raises(AssertionError):
        compare(torch.square, lambda x: x * x.detach(), tensors, 'cpu')


def test_a_crash_or_a_hang_fails_only_its_own_check(gpu_check, tmp_path, capsys):
    checks = dict(crash=partial(os._exit, 3), fine=partial(str, 'all is well'))
    assert gpu_check.run_together(checks, tmp_path, time.monotonic() + 100) == [False, True]
    assert gpu_check.run_together(dict(hang=partial(time.sleep, 100)), tmp_path, 0) == [False]
    printed = capsys.readouterr().out
    for line in ('FAILED  crash: exit status 3', 'ok      fine: all is well', 'ran out of time'):
        assert line in printed
