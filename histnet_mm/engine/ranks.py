"""Keep the processes of a distributed run in step, to the end."""

from collections.abc import Callable
from typing import Any, TypeVar

from mmengine.dist import barrier, broadcast_object_list, is_distributed, is_main_process
from torch import distributed

from histnet_mm.errors import InputError

Result = TypeVar('Result')
_last_barrier: Any = None


def on_main_process(work: Callable[[], Result]) -> Result:
    """Do ``work`` once, and give every process its result or its refusal."""
    outcome: list = [None]
    if is_main_process():
        try:
            outcome[0] = work()
        except InputError as error:
            outcome[0] = error
    broadcast_object_list(outcome)
    if isinstance(outcome[0], InputError):
        closing_barrier()
        raise outcome[0]
    return outcome[0]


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
