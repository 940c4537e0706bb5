"""An iteration-based loop that resumes at once."""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any

from mmengine.dataset import InfiniteSampler
from mmengine.registry import LOOPS
from mmengine.runner.loops import IterBasedTrainLoop, _InfiniteDataloaderIterator
from torch import nn


@LOOPS.register_module()
class SkippingTrainLoop(IterBasedTrainLoop):
    """On resuming, advance the sampler alone. The host decodes every batch that it skips."""

    dataloader_iterator: Iterator

    def __init__(self, *args: Any, max_iters: int = 0, **kwargs: Any) -> None:
        # Phases set the length, but a hook that reads runner.iter builds this loop in testing too.
        super().__init__(*args, max_iters=max_iters, **kwargs)

    def remaining_batches(self) -> Iterator:
        batches = self.dataloader.batch_sampler
        sampler = getattr(batches, 'sampler', None)
        if self._iter and isinstance(sampler, InfiniteSampler):
            seen = self._iter * batches.batch_size
            sampler.indices = islice(sampler._indices_of_rank(), seen, None)
            return _InfiniteDataloaderIterator(self.dataloader)
        for _ in range(self._iter):
            next(self.dataloader_iterator)
        return self.dataloader_iterator

    def run(self) -> nn.Module:
        self.dataloader_iterator = chain(repeat(None, self._iter), self.remaining_batches())
        return super().run()
