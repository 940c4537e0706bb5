import os
import types

import pytest
import torch
from torch.utils import cpp_extension

from histnet_mm import InputError
from histnet_mm.cli.main import main
from histnet_mm.mmcv_ops import build, compiled, toolchain
from histnet_mm.mmcv_ops.opencv import explained_opencv_failure

posix_only = pytest.mark.skipif(os.name != 'posix', reason='runs a shell script')

# Plays scripts/build_ext.py, whose real build takes minutes.
BUILD_SCRIPT = """
import os, pathlib, sys
assert pathlib.Path(sys.argv[1], 'pytorch/cpu/nms.cpp').is_file()
print('[1/1] jobs:', os.environ['MAX_JOBS'])
pathlib.Path('_ext.py').write_text('def nms(*arguments, **options): pass')
sys.exit(int(os.environ['STATUS']))
"""


def test_setup_builds_once_into_the_cache_and_keeps_a_failed_build_s_log(
    tmp_path, monkeypatch, capsys
):
    (tmp_path / 'build_ext.py').write_text(BUILD_SCRIPT)
    hide_mmcv_s_own = 'import sys, types; sys.modules["mmcv"] = types.SimpleNamespace(__path__=[])'
    monkeypatch.setattr(build, 'PROBE', hide_mmcv_s_own + build.PROBE)
    monkeypatch.setattr(build, 'SCRIPTS', tmp_path)
    monkeypatch.setattr(toolchain, 'find_compiler', lambda: 'c++')
    monkeypatch.setenv('XDG_CACHE_HOME', str(tmp_path))
    monkeypatch.setenv('MAX_JOBS', '3')
    folder, command = compiled.build_folder('cpu'), ['setup', '--device', 'cpu']

    monkeypatch.setenv('STATUS', '1')
    with pytest.raises(SystemExit, match=r'failed.*build\.log'):
        main(command)
    assert [path.name for path in folder.iterdir()] == ['build.log']
    assert (folder / 'build.log').read_text() == '[1/1] jobs: 3\n'

    monkeypatch.setenv('STATUS', '0')
    main(command)
    assert f'are in {folder}' in capsys.readouterr().out and (folder / '_ext.py').is_file()
    main(command)
    assert 'nothing to do' in capsys.readouterr().out


def test_a_cpu_build_does_not_pass_for_a_cuda_one(monkeypatch):
    ops = types.ModuleType('ops')
    ops.get_compiling_cuda_version = lambda: 'not available'
    monkeypatch.setattr(compiled, 'compiled_ops', lambda: ops)
    monkeypatch.setattr(compiled, 'works_on', lambda ops, device: device.type == 'cpu')
    compiled.check_build('cpu')
    for visible in (False, True):
        monkeypatch.setattr(torch.cuda, 'is_available', lambda visible=visible: visible)
        with pytest.raises(RuntimeError, match='no kernels for this cuda device'):
            compiled.check_build('cuda')


@posix_only
@pytest.mark.parametrize(
    ('torch_cuda', 'nvcc', 'message'),
    [
        (None, '13.0', 'not built for CUDA'),
        ('13.0', None, 'needs nvcc.*CUDA 13 toolkit.*setup --device cpu'),
        ('13.0', '12.8', r'is for CUDA 12\.8, but torch for 13\.0'),
        ('13.0', '13.1', r'needs a C\+\+20 compiler'),  # so nvcc has passed
    ],
)
def test_with_a_gpu_the_tools_are_checked_first(torch_cuda, nvcc, message, tmp_path, monkeypatch):
    if nvcc:
        (tmp_path / 'bin').mkdir()
        (tmp_path / 'bin/nvcc').write_text(f'#!/bin/sh\necho tools, release {nvcc}, V{nvcc}.88')
        (tmp_path / 'bin/nvcc').chmod(0o755)
    monkeypatch.setattr(build, '_probe', lambda device_type: 'no build')
    monkeypatch.setattr(torch.cuda, 'is_available', lambda: True)
    monkeypatch.setattr(torch.version, 'cuda', torch_cuda)
    monkeypatch.setattr(cpp_extension, 'CUDA_HOME', str(tmp_path))
    monkeypatch.setenv('CXX', 'no-such-compiler')
    with pytest.raises(SystemExit, match=message):
        main(['setup'])


@pytest.mark.parametrize(('gib', 'jobs'), [(1, 1), (16, 3), (1000, 8), ('max', 8)])
def test_jobs_fit_in_the_container_s_memory(gib, jobs, tmp_path, monkeypatch):
    (tmp_path / 'limit').write_text(f'{gib if gib == "max" else gib * 2**30}\n')
    monkeypatch.delenv('MAX_JOBS', raising=False)
    monkeypatch.setattr(toolchain, 'CONTAINER_LIMITS', [tmp_path / 'limit', tmp_path / 'absent'])
    monkeypatch.setattr(os, 'sysconf', lambda name: 2**18, raising=False)  # 64 GiB
    monkeypatch.setattr(torch, 'get_num_threads', lambda: 8)
    assert toolchain.parallel_jobs(2.5) == jobs


def test_a_server_without_libgl_gets_the_remedy():
    missing = 'libGL.so.1: cannot open shared object file: No such file or directory'
    with pytest.raises(InputError, match=r'libGL\.so\.1\. .*headless$'), explained_opencv_failure():
        raise ImportError(missing)
    with pytest.raises(ImportError), explained_opencv_failure():
        raise ImportError(missing.replace('libGL', 'libcudart'))
