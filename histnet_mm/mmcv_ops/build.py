"""Build and install mmcv, which has no wheel for a current torch."""

import importlib
import importlib.util
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from histnet_mm.errors import InputError
from histnet_mm.paths import cache_root

MMCV = 'mmcv==2.1.0'  # mmseg 1.2 and mmdet 3.3 refuse anything later
PIP = [sys.executable, '-m', 'pip']
# Running an op, not just importing it, catches a build made for another torch.
PROBE = """
import cv2, mmcv, mmcv.ops, torch
assert mmcv.__version__.startswith(('2.0', '2.1')), mmcv.__version__
mmcv.ops.nms(torch.tensor([[0., 0, 1, 1]]), torch.ones(1), 0.5)
"""


def mmcv_installed() -> bool:
    return importlib.util.find_spec('mmcv') is not None


def require_mmcv() -> None:
    if not mmcv_installed():
        raise InputError('This needs mmcv with its compiled ops. Run: histnet-mm setup')


def setup_mmcv() -> None:
    """Leave a working mmcv in this environment, building it only if no cached wheel fits."""
    if _probe() is None:
        print('mmcv works; nothing to do.')
        return
    folder = _wheel_folder()
    if not any(folder.glob('*.whl')):
        _build(folder)
    wheel = next(folder.glob('*.whl'))
    subprocess.run([*PIP, 'install', '-q', '--no-deps', '--force-reinstall', wheel], check=True)
    importlib.invalidate_caches()
    if failure := _probe():
        raise InputError(f'{wheel} does not work here. Delete it and try again.\n{failure}')
    print('mmcv is installed.')


def _probe() -> str | None:
    """Return why mmcv does not work, or None if it does."""
    result = subprocess.run([sys.executable, '-c', PROBE], capture_output=True, text=True)
    if re.search(r'lib(GL|gthread|glib)[^ ]*\.so', result.stderr) and result.returncode:
        raise InputError(
            'OpenCV cannot load libGL. Install it (Debian, Ubuntu: apt-get install libgl1 '
            'libglib2.0-0; Fedora: dnf install mesa-libGL) and run this again.'
        )
    return result.stderr[-2000:] if result.returncode else None


def _wheel_folder() -> Path:
    """Key the cache by all that the binary depends on; pip's own cache does not know torch."""
    import torch

    device = f'cuda{torch.version.cuda}' if torch.cuda.is_available() else 'cpu'
    key = f'torch{torch.__version__}-{sys.implementation.cache_tag}-{platform.machine()}-{device}'
    return cache_root() / 'mmcv' / key


def _build(folder: Path) -> None:
    compiler = os.environ.get('CXX') or 'c++'
    if not shutil.which(shlex.split(compiler)[0]):
        raise InputError(
            f'Building mmcv needs a C++20 compiler, and {compiler!r} was not found. Install one '
            '(Debian, Ubuntu: apt-get install g++) or name yours in CXX.'
        )
    print(f'Building {MMCV} for torch {version("torch")}, once: about 3 minutes on two cores.')
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / 'build.log'
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        wrapper = Path(scratch, 'g++')
        script = Path(__file__).with_name('compiler.py')
        command = shlex.join([sys.executable, '-I', '-S', str(script), compiler, scratch])
        wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        wrapper.chmod(0o755)
        environment = {
            'MAX_JOBS': str(len(os.sched_getaffinity(0))),
            'NVCC_APPEND_FLAGS': '-std=c++20',
            **os.environ,
            'CXX': str(wrapper),
            'PATH': sysconfig.get_path('scripts') + os.pathsep + os.environ['PATH'],  # for ninja
        }
        options = ['-v', '--no-deps', '--no-build-isolation', '--no-cache-dir', '--no-binary=mmcv']
        if _run_ninja([*PIP, 'wheel', MMCV, *options, '-w', scratch], environment, log):
            raise InputError(f'Building mmcv failed. The compiler output is in {log}.')
        wheel = next(Path(scratch).glob('*.whl'))
        wheel.rename(folder / wheel.name)


def _run_ninja(command: list[str], environment: dict[str, str], log: Path) -> int:
    """Run a build into ``log``, turning ninja's ``[3/77]`` lines into a progress bar."""
    pipe, both = subprocess.PIPE, subprocess.STDOUT
    with (
        subprocess.Popen(command, env=environment, stdout=pipe, stderr=both, text=True) as build,
        open(log, 'w') as output,
        tqdm(desc='mmcv', unit='file') as progress,
    ):
        for line in build.stdout or ():
            output.write(line)
            if step := re.match(r'\s*\[(\d+)/(\d+)\]', line):
                progress.total = int(step[2])
                progress.update(int(step[1]) - progress.n)
    return build.returncode
