"""The ops on machines that lack something: Triton, a C compiler, a writable install, a home."""

import os
import sys
from types import SimpleNamespace

import pytest
import torch
from helpers import run
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode

import histnet_mm.ops
from histnet_mm import paths
from histnet_mm.ops import compilers, histogram, histogram_torch, upsampled


def test_triton_that_is_missing_or_cannot_launch_is_passed_over(monkeypatch):
    # Triton imports here, and then has no way to launch on the meta device.
    monkeypatch.setattr(histogram, 'triton_works', compilers.triton_works.__wrapped__)
    native = SimpleNamespace(triton=SimpleNamespace(enabled=True))
    monkeypatch.setitem(sys.modules, 'torch.backends.python_native', native)
    with pytest.warns(UserWarning, match='run in plain torch'):
        assert histogram._kernels.__wrapped__(torch.device('meta')) is histogram_torch
    assert not native.triton.enabled
    monkeypatch.delattr(histnet_mm.ops, 'histogram_triton', raising=False)
    monkeypatch.delitem(sys.modules, 'histnet_mm.ops.histogram_triton', raising=False)
    monkeypatch.setitem(sys.modules, 'triton', None)
    with pytest.warns(UserWarning, match='ModuleNotFoundError'):
        assert histogram._kernels.__wrapped__(torch.device('meta')) is histogram_torch


def test_on_cuda_the_loss_asserts_its_labels_without_reading_a_value(monkeypatch):
    """A fake tensor has no values, so it raises wherever a real one would wait for the GPU."""
    calls = []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), options=None):
            calls.append((function.overloadpacket, arguments))
            return function(*arguments, **(options or {}))

    monkeypatch.setattr(upsampled, 'triton_works', lambda device: False)
    monkeypatch.setattr(upsampled, '_interpolation', upsampled._interpolation.__wrapped__)
    with FakeTensorMode(), Recorder():
        labels = torch.zeros(2, 9, 8, dtype=torch.long, device='cuda')
        upsampled.fused_cross_entropy(torch.zeros(2, 3, 4, 4, device='cuda'), labels)
    function, (_, message) = calls[-1]
    assert function is torch.ops.aten._assert_async and 'neither in 0..2 nor 255' in message


READ_ONLY = """
import os, sys, numba, torch
access = os.access  # root can write anywhere, so permissions are played
os.access = lambda path, mode: str(path).startswith(sys.argv[1]) and access(path, mode)
from histnet_mm.ops.histogram_numba import _count
print(_count(None, 0, 5), _count.stats.cache_path, numba.config.CACHE_DIR or 'unset')
"""


def test_numba_works_in_a_read_only_install_without_a_home(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(('XDG', 'NUMBA'))}
    environment |= dict(HOME='/nonexistent', TMPDIR=str(tmp_path))
    count, cache, setting = run('-c', READ_ONLY, tmp_path, env=environment).split()
    assert (count, setting) == ('5', 'unset')
    assert cache.startswith(str(tmp_path / 'histnet_mm-')) and list(tmp_path.rglob('*.nbi'))


@pytest.mark.skipif(os.name != 'posix', reason='checks POSIX permissions')
def test_the_cache_is_never_a_folder_that_others_could_write(tmp_path, monkeypatch):
    monkeypatch.delenv('XDG_CACHE_HOME')
    monkeypatch.setenv('HOME', str(tmp_path))
    assert paths.cache_root() == tmp_path / '.cache/histnet_mm'

    (tmp_path / '.cache').touch()
    monkeypatch.setattr('tempfile.tempdir', str(tmp_path))
    monkeypatch.setattr(paths, '_private_folder', paths._private_folder.__wrapped__)
    private = paths.cache_root()
    assert private == paths.cache_root() == tmp_path / f'histnet_mm-{os.getuid()}'
    private.chmod(0o777)
    assert paths.cache_root() != private and paths.cache_root().stat().st_mode & 0o777 == 0o700


UNKNOWN_USER = """
import os, pwd
pwd.getpwuid = {}.__getitem__
import histnet_mm, mmengine
print(os.environ['XDG_CACHE_HOME'])
"""


@pytest.mark.skipif(os.name != 'posix', reason='has a user missing from the password database')
def test_mmengine_imports_for_a_user_whom_the_system_does_not_know(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(('XDG', 'HOME'))}
    cache = run('-c', UNKNOWN_USER, env=environment | dict(TMPDIR=str(tmp_path))).strip()
    assert cache == str(tmp_path / f'histnet_mm-{os.getuid()}')
