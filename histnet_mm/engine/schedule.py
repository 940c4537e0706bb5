"""A phase's length and learning rates: checking them, and following a change on resuming."""

import warnings
from collections.abc import Sequence
from typing import Any

from mmengine.config import Config

from histnet_mm.errors import InputError

DECAYING = ('PolyLR', 'CosineAnnealingLR')


def length_of(cfg: Config) -> tuple[str, float]:
    """Return the key that gives a phase's length, and its value."""
    loop = cfg.train_cfg
    if loop.get('max_minutes'):
        return 'max_minutes', loop['max_minutes']
    counts_epochs = 'Epoch' in str(loop['type']) if 'type' in loop else loop.get('by_epoch')
    key = 'max_epochs' if counts_epochs else 'max_iters'
    return key, loop.get(key) or 0


def check_schedule(cfg: Config, title: str) -> None:
    """Refuse a phase that would take no step, never end, or take steps that change nothing."""
    if not cfg.get('train_cfg'):
        raise InputError(f'{cfg.filename} has no train_cfg, so there is nothing to train.')
    key, length = length_of(cfg)
    if length <= 0:
        raise InputError(f'Set train_cfg.{key} to 1 or more for {title}.')
    counts_epochs, loader = key == 'max_epochs', cfg.train_dataloader
    is_endless = 'InfiniteSampler' in str(loader.get('sampler'))
    if counts_epochs and is_endless and 'num_batch_per_epoch' not in loader:
        raise InputError(f"An epoch of {title} would never end. Use the sampler 'DefaultSampler'.")
    schedulers = cfg.get('param_scheduler') or []
    schedulers = [schedulers] if 'type' in schedulers else schedulers
    schedulers = [scheduler for scheduler in schedulers if isinstance(scheduler, dict)]
    is_timed = cfg.train_cfg.get('type') == 'TimedTrainLoop'
    for scheduler in schedulers:
        follows_progress = scheduler['type'] == 'ProgressLR'
        if follows_progress and not is_timed:
            raise InputError(f"ProgressLR needs train_cfg.type='TimedTrainLoop' in {title}.")
        if key == 'max_minutes' and not (follows_progress or 'end' in scheduler):
            raise InputError(f'{scheduler["type"]} needs an end, as {title} has no fixed steps.')
        by_epoch = scheduler.get('by_epoch', True)
        if by_epoch and not counts_epochs and not scheduler.get('convert_to_iter_based'):
            raise InputError(
                f'{scheduler["type"]} would have no effect: it counts epochs, and {title} counts '
                'steps. Give it by_epoch=False.'
            )
    alike = [s for s in schedulers if s.get('by_epoch', True) == counts_epochs]
    last: dict = max(alike, key=lambda scheduler: scheduler.get('end', length), default={})
    ends_at_zero = not (last.get('eta_min') or last.get('eta_min_ratio'))
    if last.get('type') in DECAYING and ends_at_zero and last.get('end', length) < length:
        raise InputError(
            f'{last["type"]} reaches a rate of 0 at end={last["end"]}, but {title} goes on to '
            f'{length}. Raise end in param_scheduler too, or leave it out.'
        )


def replay(schedulers: Sequence[Any], steps: int, epochs: int) -> None:
    """Advance new schedulers as the steps and epochs that are done would have."""
    if any(getattr(scheduler, 'need_val_args', False) for scheduler in schedulers):
        raise InputError(
            'A schedule that follows the validation scores cannot change on resuming. Restore it, '
            'or start a new run in another --work-dir.'
        )
    with warnings.catch_warnings(action='ignore'):  # that the optimiser has not stepped first
        for step in range(1, steps + 1):
            ends_an_epoch = epochs and step % (steps // epochs) == 0
            for scheduler in schedulers:
                if ends_an_epoch or not scheduler.by_epoch:
                    scheduler.step()
