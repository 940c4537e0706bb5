"""What compiling needs of the machine, checked before a long build rather than during it."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path

import torch

from histnet_mm.errors import InputError

CONTAINER_LIMITS = ('/sys/fs/cgroup/memory.max', '/sys/fs/cgroup/memory/memory.limit_in_bytes')


def check_nvcc() -> None:
    """Refuse to build for a GPU without the CUDA compiler of torch's major version."""
    from torch.utils import cpp_extension

    or_cpu = 'To build for the CPU alone, run: histnet-mm setup --device cpu'
    if torch.version.cuda is None:
        raise InputError(f'torch {torch.__version__} was not built for CUDA. {or_cpu}')
    major, home = torch.version.cuda.split('.')[0], cpp_extension.CUDA_HOME
    remedy = f'Install the CUDA {major} toolkit and name its folder in CUDA_HOME. {or_cpu}'
    nvcc = home and shutil.which('nvcc', path=Path(home, 'bin'))
    if not nvcc:
        raise InputError(f'Building for a GPU needs nvcc, which was not found. {remedy}')
    answer = subprocess.run([nvcc, '--version'], capture_output=True, text=True).stdout
    release = re.search(r'release ((\d+)\.\d+)', answer)
    if release is None or release[2] != major:
        found = f'CUDA {release[1]}' if release else 'an unknown CUDA'
        raise InputError(f'{nvcc} is for {found}, but torch for {torch.version.cuda}. {remedy}')
    if not torch.cuda.is_available() and not os.environ.get('TORCH_CUDA_ARCH_LIST'):
        raise InputError(
            'No GPU is visible. Name the ones to build for, as in TORCH_CUDA_ARCH_LIST="8.0 9.0".'
        )


def find_compiler() -> str:
    """Return the C++ compiler's command. On Windows, setuptools finds its own."""
    compiler = os.environ.get('CXX') or 'c++'
    if os.name == 'posix' and not shutil.which(shlex.split(compiler)[0]):
        raise InputError(
            f"Building mmcv's ops needs a C++20 compiler, and {compiler!r} was not found. Install "
            'one (Debian, Ubuntu: apt-get install g++) or name yours in CXX.'
        )
    if not Path(sysconfig.get_path('include'), 'Python.h').is_file():
        raise InputError(
            "Building mmcv's ops needs Python's headers (Debian, Ubuntu: apt-get install "
            'python3-dev).'
        )
    return compiler


def parallel_jobs(gib_per_job: float) -> int:
    """Return ``MAX_JOBS``, or else a job per core, as far as they fit in half of the memory."""
    if os.environ.get('MAX_JOBS', '').isdecimal():
        return max(1, int(os.environ['MAX_JOBS']))
    return max(1, min(torch.get_num_threads(), int(memory_gib() / 2 / gib_per_job)))


def memory_gib() -> float:
    """Return the machine's memory or its container's, or a modest guess where neither is told."""
    sizes = []
    with suppress(AttributeError, ValueError):
        sizes.append(os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE'))
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # without a limit, the file says "max"
            sizes.append(int(Path(path).read_text()))
    return min(sizes, default=8 * 2**30) / 2**30
