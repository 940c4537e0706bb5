"""Work through many files on all cores. Decoders and encoders release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from tqdm import tqdm

MOST_THREADS = 8
Item = TypeVar('Item')
Result = TypeVar('Result')


def usable_cores() -> int:
    """Count the cores that this process may run on. Only Linux can limit them."""
    if hasattr(os, 'sched_getaffinity'):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_threads(
    work: Callable[[Item], Result], items: Collection[Item], title: str
) -> list[Result]:
    """Return the results in order. Few items wait at a time, so that Ctrl-C acts at once."""
    threads = min(usable_cores(), MOST_THREADS)

    def results(pool: ThreadPoolExecutor) -> Iterator[Result]:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 4 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)

    with ThreadPoolExecutor(threads) as pool:
        return list(tqdm(results(pool), title, len(items), unit='image', leave=False))
