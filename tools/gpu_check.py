"""Check histnet_mm on a GPU in under 8 minutes, with no network, data or compiler but Triton's.

It compares the kernels with their references; trains, resumes and infers each task on generated
scenes, with and without --amp; and prints the speed table. A missed speed goal is not a failure.
"""

import argparse
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ.update(HF_HUB_OFFLINE='1', MPLBACKEND='Agg', TQDM_DISABLE='1')
sys.path.insert(0, str(Path(__file__).with_name('benchmarks')))

import torch
from gpu_checks import kernels, speed, tasks

from histnet_mm.data.scenes import write_scenes
from histnet_mm.tasks.table import task_named

Check = Callable[[], str]
SECONDS = 450
SECONDS_FOR_SPEED = 120


def run_logged(check: Check, folder: Path) -> None:
    with open(folder / 'log.txt', 'w') as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    torch.manual_seed(0)
    (folder / 'result.txt').write_text(check(), 'utf-8')


def run_together(checks: dict[str, Check], root: Path, deadline: float) -> list[bool]:
    """Give each check a process, since one fault on a GPU breaks every later call in it."""
    # Forking saves the imports, but CUDA does not survive it.
    forks = sys.platform == 'linux' and not torch.cuda.is_available()
    context, running = multiprocessing.get_context('fork' if forks else 'spawn'), []
    for name, check in checks.items():
        folder = root / '-'.join(name.replace('-', ' ').split())
        folder.mkdir()
        process = context.Process(target=run_logged, args=(check, folder))
        process.start()
        running.append((name, process, folder))
    return [report(*entry, deadline) for entry in running]


def report(name: str, process: multiprocessing.Process, folder: Path, deadline: float) -> bool:
    process.join(max(0, deadline - time.monotonic()))
    ran_out = process.is_alive()
    process.kill()
    process.join()
    if process.exitcode == 0:
        print(f'ok      {name}: {(folder / "result.txt").read_text("utf-8")}', flush=True)
        return True
    log = folder / 'log.txt'
    log.touch()
    last_lines = log.read_text('utf-8', 'replace').splitlines()[-15:]
    cause = 'it ran out of time' if ran_out else f'exit status {process.exitcode}'
    print(f'FAILED  {name}: {cause}. The end of {log}:', *last_lines, sep='\n    ', flush=True)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        '--small', action='store_true', help='a few steps and small shapes; runs on a CPU too'
    )
    parser.add_argument(
        '--work-dir', help='where its folder of logs goes; default: a temporary one'
    )
    arguments = parser.parse_args()
    small, device = arguments.small, 'cuda' if torch.cuda.is_available() else 'cpu'
    if device == 'cpu' and not small:
        parser.error('no GPU is visible. To try the script itself on a CPU, pass --small.')

    start = time.monotonic()
    if arguments.work_dir:
        Path(arguments.work_dir).mkdir(parents=True, exist_ok=True)
    root = Path(tempfile.mkdtemp(prefix='gpu-check-', dir=arguments.work_dir)).absolute()
    machine = torch.cuda.get_device_name() if device == 'cuda' else 'no GPU'
    print(f'{machine}, torch {torch.__version__}. Logs go to {root}.', flush=True)
    scenes = root / 'scenes'
    write_scenes(scenes, **dict(train=32, held_out=4) if small else {})

    checks: dict[str, Check] = {
        name: partial(check, device) for name, check in kernels.CHECKS.items()
    }
    for task in tasks.LEAST_SCORES:
        task_named(task)  # imports its host once, for the processes that fork
        for name, amp in ((task, False), (f'{task} --amp', True)):
            checks[name] = partial(tasks.check, task, amp, device, scenes, small)
    # The models are tiny, so several share a GPU well. Timing needs it alone.
    at_once = min(max((os.cpu_count() or 1) // 2, 1), 6) if device == 'cuda' else 1
    passed, entries = [], list(checks.items())
    for first in range(0, len(entries), at_once):
        batch = dict(entries[first : first + at_once])
        passed += run_together(batch, root, start + SECONDS - SECONDS_FOR_SPEED)
    passed += run_together(dict(speed=partial(speed.table, device, small)), root, start + SECONDS)

    print(f'{sum(passed)} of {len(passed)} checks passed in {time.monotonic() - start:.0f} s.')
    sys.exit(0 if all(passed) else 1)


if __name__ == '__main__':
    main()
