"""Spread a serial, GIL-free kernel over torch's number of threads.

Numba's ``parallel=True`` is the obvious way, but its OpenMP pool changes
``torch.get_num_threads()`` when it starts and kills any forked child that uses it.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import torch

# Below this many elements, waking a thread takes longer than the work it would take over.
ELEMENTS_PER_THREAD = 1 << 18


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix='histnet_mm')


if hasattr(os, 'register_at_fork'):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def run_split(kernel: Callable[..., None], jobs: int, elements: int, *arguments: object) -> None:
    """Call ``kernel(start, stop, *arguments)`` on disjoint ranges that cover ``range(jobs)``."""
    threads = min(torch.get_num_threads(), jobs, elements // ELEMENTS_PER_THREAD)
    if threads < 2:
        return kernel(0, jobs, *arguments)
    own, *rest = pairwise(jobs * thread // threads for thread in range(threads + 1))
    futures = [_pool().submit(kernel, *span, *arguments) for span in rest]
    kernel(*own, *arguments)
    for future in futures:
        future.result()
