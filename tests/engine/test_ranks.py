import os
import sys
import time
import weakref

import torch
from helpers import ROOT, run
from torch import distributed

from histnet_mm.engine.ranks import closing_barrier


def close_during_a_job(rank, path):
    os.environ['GLOO_SOCKET_IFNAME'] = 'lo'
    store = distributed.FileStore(path, 2)
    distributed.init_process_group('gloo', store=store, rank=rank, world_size=2)
    real_barrier = distributed.barrier

    def announced_barrier(*, async_op):
        work = real_barrier(async_op=async_op)
        store.set('queued', '')
        return work

    if rank == 1:  # holds rank 0's job open until its barrier is queued
        store.wait(['queued'])
    distributed.barrier = announced_barrier
    tensor = torch.ones(3)
    kept = weakref.ref(tensor)
    distributed.all_reduce(tensor, async_op=True)
    del tensor
    closing_barrier()

    if rank == 0:
        time.sleep(0.2)  # for gloo's threads to let go
        assert kept().tolist() == [2, 2, 2]
    closing_barrier()


def test_the_closing_barrier_keeps_the_jobs_that_gloo_still_held(tmp_path):
    """Were gloo's threads to free them as Python exits, the process would abort."""
    run(__file__, tmp_path / 'store', env=dict(os.environ, PYTHONPATH=str(ROOT / 'tests')))


if __name__ == '__main__':
    torch.multiprocessing.spawn(close_during_a_job, (sys.argv[1],), nprocs=2)
