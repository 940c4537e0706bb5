"""Time rivals side by side: check their answers, then alternate, and report medians with spread."""

import multiprocessing
import re
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch

Work = Callable[[], Any]


@dataclass
class Timing:
    seconds: list[float]
    peak_bytes: int

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def __str__(self) -> str:
        low, _, high = statistics.quantiles(self.seconds, n=4, method='inclusive')
        milliseconds = float(f'{1e3 * self.median:.3g}')
        spread = (high - low) / 2 / self.median
        return f'{milliseconds:,g} ms ±{spread:.0%}, {self.peak_bytes / 2**20:,.1f} MiB'


def seconds_per_call(work: Work, calls: int = 1) -> float:
    synchronize = torch.cuda.synchronize if torch.cuda.is_available() else lambda: None
    synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    synchronize()
    return (time.perf_counter() - start) / calls


def _peak_tensor_bytes(work: Work, device: str) -> int:
    """Return the most that ``work`` has allocated in tensors at any one time."""
    if device == 'cuda':
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        work()
        return torch.cuda.max_memory_allocated() - before
    with torch.autograd.profiler.profile(profile_memory=True, use_kineto=True) as profile:
        work()
    events = [event for event in profile.kineto_results.events() if event.name() == '[memory]']
    changes = [event.nbytes() for event in sorted(events, key=lambda event: event.start_ns())]
    return int(torch.tensor([0, *changes]).cumsum(0).max())


def race(
    rivals: dict[str, Work], check: Callable[..., None], device: str = 'cpu', rounds: int = 7
) -> dict[str, Timing]:
    """Race functions in this process. ``check`` gets their answers; memory is that of tensors."""
    check(*(work() for work in rivals.values()))
    calls = {name: max(1, int(0.03 / seconds_per_call(work))) for name, work in rivals.items()}
    timings = {name: Timing([], _peak_tensor_bytes(work, device)) for name, work in rivals.items()}
    for _ in range(rounds):
        for name, work in rivals.items():
            timings[name].seconds.append(seconds_per_call(work, calls[name]))
    return timings


def _serve(connection: Connection, make: Callable[[], Work]) -> None:
    sys.stdout = sys.stderr  # keeps the hosts' messages out of the table
    work = make()
    connection.send(work())
    work()
    while connection.recv():
        connection.send(seconds_per_call(work))
    connection.send(_peak_resident_bytes())


def _peak_resident_bytes() -> int:
    """Return 0 except on Linux. ``getrusage`` would count the parent's peak too."""
    status = Path('/proc/self/status')
    peak = re.search(rb'VmHWM:\s*(\d+)', status.read_bytes() if status.exists() else b'')
    return 1024 * int(peak[1]) if peak else 0


def race_processes(
    rivals: dict[str, Callable[[], Work]], check: Callable[..., None], rounds: int = 7
) -> dict[str, Timing]:
    """Give each rival a process, since our allocator setting is process-wide.

    Memory is then the process's peak resident size.
    """
    context, connections = multiprocessing.get_context('spawn'), {}
    with ExitStack() as stack:
        for name, make in rivals.items():
            connections[name], theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, make))
            process.start()
            theirs.close()
            stack.callback(process.kill)
        check(*(connection.recv() for connection in connections.values()))
        timings = {name: Timing([], 0) for name in rivals}
        for _ in range(1 + rounds):
            for name, connection in connections.items():
                connection.send(True)
                timings[name].seconds.append(connection.recv())
                time.sleep(0.05)  # lets its OpenMP threads stop spinning
        for name, connection in connections.items():
            connection.send(False)
            timings[name] = Timing(timings[name].seconds[1:], connection.recv())
    return timings


def report(work: str, timings: dict[str, Timing], *pairs: tuple[str, str]) -> list[float]:
    """Print a Markdown row for each (ours, rival) pair, and return the speed-ups."""
    first, *others = timings
    speedups = []
    for ours, rival in pairs or [(first, other) for other in others]:
        speedups.append(timings[rival].median / timings[ours].median)
        label = work if ours == 'ours' else f'{work}, {ours}'
        cells = label, timings[ours], rival, timings[rival], f'{speedups[-1]:.2f}x'
        print('|', ' | '.join(map(str, cells)), '|', flush=True)
    return speedups
