"""A metric that sees a whole split at once, and may take long over it."""

import time
from collections.abc import Sequence
from itertools import count
from typing import Any

from mmengine.dist import (
    broadcast_object_list,
    collect_results,
    get_default_group,
    is_distributed,
    is_main_process,
)
from mmengine.evaluator.metric import BaseMetric, _to_cpu

_meetings = count()


class WholeSetMetric(BaseMetric):
    default_prefix = ''

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        self.results.extend(data_samples)

    def evaluate(self, size: int) -> dict[str, float]:
        """Score on rank 0, as mmengine does, but without a collective pending meanwhile.

        mmengine's other ranks wait inside a broadcast. NCCL ends the run when that has lasted ten
        minutes, which METEOR can take on a large split.
        """
        results = collect_results(self.results, size, self.collect_device, self.collect_dir)
        self.results.clear()
        scores = {}
        if is_main_process():
            prefix = f'{self.prefix}/' if self.prefix else ''
            found = self.compute_metrics(_to_cpu(results))
            scores = {prefix + name: score for name, score in found.items()}
        _wait_for_rank_zero()
        shared = [scores]
        broadcast_object_list(shared)
        return shared[0]


def _wait_for_rank_zero() -> None:
    """Meet through the ranks' key-value store, where waiting has no time limit."""
    if not is_distributed():
        return
    store, key = get_default_group().get_group_store(), f'histnet_mm/scored/{next(_meetings)}'
    if is_main_process():
        store.set(key, '')
    while not store.check([key]):
        time.sleep(0.05)
