"""``histnet-mm setup``: compile mmcv's ops into our cache, for the models that need more of them.

mmcv-lite ships the ops' sources, so nothing is downloaded and no installed package changes.
"""

import math
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import torch
from tqdm import tqdm

from histnet_mm.errors import InputError
from histnet_mm.files import staging
from histnet_mm.mmcv_ops import toolchain
from histnet_mm.mmcv_ops.compiled import build_folder
from histnet_mm.mmcv_ops.opencv import explained_opencv_failure

SCRIPTS = Path(__file__).with_name('scripts')
CORE_MINUTES = dict(cpu=5, cuda=35)
GIB_PER_JOB = dict(cpu=1.5, cuda=2.5)
# In a process of its own, which has loaded no earlier build and may crash on a bad one.
PROBE = """
import sys
from histnet_mm.mmcv_ops.compiled import check_build
check_build(sys.argv[1])
"""


def setup_mmcv(device_type: str | None = None) -> None:
    """Build the ops for ``'cpu'`` or ``'cuda'``, by default the one in use, unless they work."""
    with explained_opencv_failure():
        import mmcv
    device_type = device_type or ('cuda' if torch.cuda.is_available() else 'cpu')
    if _probe(device_type) is None:
        print(f"mmcv's compiled ops work on {device_type}; nothing to do.")
        return
    if device_type == 'cuda':
        toolchain.check_nvcc()
    compiler = toolchain.find_compiler()
    jobs = toolchain.parallel_jobs(GIB_PER_JOB[device_type])
    minutes = 1 + math.ceil(CORE_MINUTES[device_type] / jobs)
    print(f"Building mmcv's ops for {device_type}, {jobs} at a time: about {minutes} minutes.")
    folder = build_folder(device_type)
    _build(Path(mmcv.__file__).parent / 'ops' / 'csrc', folder, device_type, compiler, jobs)
    if failure := _probe(device_type):
        raise InputError(f'The build in {folder} does not work here: {failure}')
    print(f"mmcv's compiled ops are in {folder}.")


def _probe(device_type: str) -> str | None:
    """Return why no compiled ops work on the device, or None if some do."""
    command = [sys.executable, '-c', PROBE, device_type]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 0:
        return None
    return result.stderr.strip().rpartition('\n')[2] or f'exit status {result.returncode}'


def _build(sources: Path, folder: Path, device_type: str, compiler: str, jobs: int) -> None:
    log = folder / 'build.log'
    with staging(log) as scratch:
        programs = [str(scratch), sysconfig.get_path('scripts'), *os.get_exec_path()]
        environment = os.environ | dict(MAX_JOBS=str(jobs), PATH=os.pathsep.join(programs))
        if os.name == 'posix':  # by name, since setuptools splits a path at its spaces
            environment['CXX'] = _wrap_compiler(compiler, scratch).name
        command = [sys.executable, str(SCRIPTS / 'build_ext.py'), str(sources), device_type]
        if _run_ninja(command, scratch, environment, log):
            raise InputError(f"Building mmcv's ops failed. The compiler's output is in {log}.")
        library = next(scratch.glob('_ext.*'))
        library.replace(folder / library.name)


def _wrap_compiler(compiler: str, scratch: Path) -> Path:
    wrapper = scratch / 'mmcv-g++'  # torch warns about a name without g++
    script = SCRIPTS / 'compiler.py'
    command = shlex.join([sys.executable, '-I', '-S', str(script), compiler, str(scratch)])
    wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


def _run_ninja(command: list[str], folder: Path, environment: dict[str, str], log: Path) -> int:
    """Run a build into ``log``, turning ninja's ``[3/77]`` lines into a progress bar."""
    pipe, both = subprocess.PIPE, subprocess.STDOUT
    with (
        subprocess.Popen(command, cwd=folder, env=environment, stdout=pipe, stderr=both) as build,
        open(log, 'wb', buffering=0) as output,
        tqdm(desc='mmcv', unit='file') as progress,
    ):
        for line in build.stdout or ():
            output.write(line)
            if step := re.match(rb'\s*\[(\d+)/(\d+)\]', line):
                progress.total = int(step[2])
                progress.update(int(step[1]) - progress.n)
    return build.returncode
