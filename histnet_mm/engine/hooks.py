"""The runner's small hooks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.dist import broadcast
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from PIL import Image

from histnet_mm.checkpoints.loading import read_checkpoint
from histnet_mm.models.freezing import frozen_norms


class BufferHook(Hook):
    """Hold frozen BatchNorm statistics still, and evaluate every rank with rank 0's buffers."""

    def before_train(self, runner: Runner) -> None:
        self.norms = frozen_norms(runner.model)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        for norm in self.norms:  # the loop calls model.train() before every step
            norm.training = False

    def before_val(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)

    after_train = before_val


class RunRecordHook(Hook):
    """Write into each save which run it belongs to, and with which settings it was trained."""

    def __init__(self, run: dict) -> None:
        self.run = run
        self.steps_before: int | None = 0

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        """Count the steps behind the starting weights. A format 1 run has not counted its own."""
        meta = checkpoint.get('meta', {})
        total = meta.get('histnet_mm', {}).get('run', {}).get('total_steps')
        if runner._resume:
            self.steps_before = None if total is None else total - meta['iter']
        else:
            self.steps_before = total or 0

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        run, meta = dict(self.run), checkpoint['meta']
        if self.steps_before is not None:
            run['total_steps'] = self.steps_before + meta['iter']
        meta.setdefault('histnet_mm', {})['run'] = run


class BestWeightsHook(Hook):
    """Put the best save's weights into the next checkpoint, after the other hooks."""

    priority = 'LOWEST'

    def __init__(self, best: str) -> None:
        self.best: str | None = best

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        if self.best:
            checkpoint['state_dict'], self.best = read_checkpoint(self.best)['state_dict'], None


@HOOKS.register_module()
class SamplePredictionHook(Hook):
    """Send the first validation images, with truth and prediction, to the visualiser's backends.

    The hosts' visualisation hooks have one switch, which would slow every test run as well.
    """

    def __init__(self, count: int = 3) -> None:
        self.count = count

    def after_val_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Sequence = ()
    ) -> None:
        if batch_idx < self.count and runner.rank == 0:
            image = np.array(Image.open(outputs[0].img_path).convert('RGB'))
            runner.visualizer.add_datasample(
                f'val_{batch_idx}', image, outputs[0], step=runner.iter
            )
