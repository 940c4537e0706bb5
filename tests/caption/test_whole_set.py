import os
import sys
import time
from datetime import timedelta

import torch
from helpers import ROOT, run
from torch import distributed

from histnet_mm.caption.whole_set import WholeSetMetric
from histnet_mm.engine.ranks import closing_barrier

TIME_OUT = 3


class SlowSum(WholeSetMetric):
    seconds = 0

    def compute_metrics(self, results):
        time.sleep(self.seconds)
        return dict(total=sum(result['value'] for result in results))


def score_twice(rank, folder):
    os.environ['GLOO_SOCKET_IFNAME'] = 'lo'
    store = distributed.FileStore(f'{folder}/store', 2)
    distributed.init_process_group('gloo', store=store, rank=rank, world_size=2)
    distributed.barrier()
    distributed.distributed_c10d._set_pg_timeout(timedelta(seconds=TIME_OUT))
    metric = SlowSum(prefix='slow', collect_dir=f'{folder}/parts')
    for metric.seconds in (0, TIME_OUT + 1):
        metric.process(None, [dict(value=1 + rank), dict(value=10 + rank)])
        assert metric.evaluate(size=3) == {'slow/total': 1 + 2 + 10}  # the fourth is padding
    closing_barrier()


def test_scoring_may_outlast_the_time_out_of_collectives(tmp_path):
    run(__file__, tmp_path, env=dict(os.environ, PYTHONPATH=f'{ROOT}{os.pathsep}{ROOT / "tests"}'))


if __name__ == '__main__':
    torch.multiprocessing.start_processes(
        score_twice, (sys.argv[1],), nprocs=2, start_method='fork'
    )
