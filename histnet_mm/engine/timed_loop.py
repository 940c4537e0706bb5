"""Train for a number of minutes, with a rate that reaches zero as they run out."""

import time
from collections.abc import Sequence
from typing import Any

import torch
from mmengine.dist import broadcast
from mmengine.optim import _ParamScheduler
from mmengine.registry import LOOPS, PARAM_SCHEDULERS
from torch import nn

from histnet_mm.engine.loops import SkippingTrainLoop
from histnet_mm.errors import InputError

ENDLESS = 10**9
LEAST_STEPPING = 0.4
"""However long set-up and validation take, this share of the minutes goes to steps."""


@PARAM_SCHEDULERS.register_module()
class ProgressLR(_ParamScheduler):
    """A short warm-up and a linear decay, by the progress of a ``TimedTrainLoop``.

    Args:
        span: This phase's part of a decay from the full rate at 0 to none at 1.
        warmup: The share of the phase in which the rate rises.
    """

    def __init__(
        self, optimizer: Any, span: Sequence[float] = (0, 1), warmup: float = 0.03, **options: Any
    ) -> None:
        self.span, self.warmup = tuple(span), warmup
        super().__init__(optimizer, 'lr', **options)

    def _get_value(self) -> list[float]:
        return [group['lr'] for group in self.optimizer.param_groups]

    def follow(self, progress: float) -> None:
        start, end = self.span
        factor = 1 - start - progress * (end - start)
        if progress < self.warmup:
            factor *= 0.1 + 0.9 * progress / self.warmup
        for group in self.optimizer.param_groups:
            group['lr'] = group['initial_lr'] * factor


@LOOPS.register_module()
class TimedTrainLoop(SkippingTrainLoop):
    """Train for ``max_minutes`` of wall time, validation included, or for ``max_iters`` steps.

    Each save holds the time spent, so a resumed phase takes only what is left.

    Args:
        val_at: The shares of the phase at which to validate. Time is kept for the last
            validation, as much as the one before it took.
    """

    _max_iters: int

    def __init__(
        self,
        runner: Any,
        dataloader: Any,
        max_minutes: float | None = None,
        max_iters: int | None = None,
        val_at: Sequence[float] = (0.5, 1),
    ) -> None:
        if max_minutes and max_iters:
            raise InputError('train_cfg has max_minutes and max_iters. Set one of them to None.')
        super().__init__(runner, dataloader, max_iters=max_iters or ENDLESS)
        self.budget, self.val_at = 60 * (max_minutes or 0), sorted(val_at)
        self.progress = 0.0
        """The share of the phase that is done."""

    def run(self) -> nn.Module:
        runner, started = self.runner, time.monotonic()
        clock = runner.message_hub.get_info('clock') or dict(total=0, steps=0, validation=0)
        started -= clock['total']
        runner.message_hub.update_info('clock', clock)
        batches = self.remaining_batches()
        runner.call_hook('before_train')
        runner.call_hook('before_train_epoch')
        self._measure(clock, started)
        due = [share for share in self.val_at if share > self.progress and runner.val_loop]
        while self._iter < self._max_iters and not self.stop_training:
            step_started = time.monotonic()
            for scheduler in runner.param_schedulers or ():
                if isinstance(scheduler, ProgressLR):
                    scheduler.follow(self.progress)
            runner.model.train()
            self.run_iter(next(batches))
            clock['steps'] += time.monotonic() - step_started
            self._measure(clock, started)
            if due and self.progress >= due[0]:
                due = [share for share in due if share > self.progress]
                validation_started = time.monotonic()
                runner.val_loop.run()
                clock['validation'] = time.monotonic() - validation_started
                self._measure(clock, started)
        runner.call_hook('after_train_epoch')
        runner.call_hook('after_train')
        return runner.model

    def _measure(self, clock: dict, started: float) -> None:
        """Update the progress, and the estimate of the steps that hooks see as ``max_iters``."""
        clock['total'] = time.monotonic() - started
        if self.budget and self._iter < self._max_iters:
            validations = sum(share > self.progress for share in self.val_at)
            left = self.budget - clock['total'] - validations * clock['validation']
            left = max(left, LEAST_STEPPING * self.budget - clock['steps'])
            steps = left * self._iter / clock['steps'] if clock['steps'] else ENDLESS
            agreed = torch.tensor(self._iter + max(1, round(steps)))
            broadcast(agreed)  # every process follows the first one's clock
            self._max_iters = int(agreed)
        self.progress = self._iter / self._max_iters
