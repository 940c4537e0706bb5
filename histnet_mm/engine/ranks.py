"""End a distributed run so that every process can exit cleanly."""

from typing import Any

from mmengine.dist import barrier, is_distributed
from torch import distributed

_last_barrier: Any = None


def closing_barrier() -> None:
    """Wait for every rank, and leave gloo's threads nothing to free.

    A gloo thread needs the GIL to free a finished job, and aborts the process if Python begins to
    exit meanwhile. A barrier owns the jobs that those threads still hold, so keeping the barrier
    keeps them too. ``destroy_process_group`` is no cure: it leaves the threads running.
    """
    global _last_barrier
    if is_distributed() and distributed.get_backend() == 'gloo':
        _last_barrier = distributed.barrier(async_op=True)
        _last_barrier.wait()
    else:
        barrier()
