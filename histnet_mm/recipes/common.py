"""What the recipes share: the request, the result, and the lines of a timed schedule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from histnet_mm.errors import InputError

Size = Literal['small', 'medium', 'large']
Item = TypeVar('Item')

STEPS_PER_MINUTE = 300
PHASES = dict(base=0.6, joint=0.4)
"""Each phase's share of the training. The rate falls along one line through both."""


@dataclass(frozen=True)
class Length:
    """How long to train: in minutes of wall time, or in steps."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise InputError('Give either --minutes or --steps.')
        if self.steps is not None and self.steps < 2:
            raise InputError(f'--steps is {self.steps}; give 2 or more.')
        if self.minutes is not None and not 0 < self.minutes < math.inf:
            raise InputError(f'--minutes is {self.minutes}; give a positive number.')

    def part(self, start: float, end: float) -> str:
        """Return the ``train_cfg`` argument for a stretch between two shares of the whole."""
        if self.steps is not None:
            return f'max_iters={round(end * self.steps) - round(start * self.steps)}'
        return f'max_minutes={(end - start) * (self.minutes or 0):.4g}'

    @property
    def rough_minutes(self) -> float:
        return self.minutes or (self.steps or 0) / STEPS_PER_MINUTE

    def pixels_to_validate(self, megapixels_per_minute: float) -> float:
        """Return how much validation this length can afford."""
        return megapixels_per_minute * 10**6 * self.rough_minutes

    def __str__(self) -> str:
        return f'{self.minutes:g} minutes' if self.minutes else f'{self.steps:,} steps'


class Recipe(NamedTuple):
    bases: list[str]
    """Python expressions for ``_base_``."""
    body: str
    """The rest of the config. It finds the prepared data set's folder in ``data``."""
    choices: list[str]
    """What was chosen, in words."""


def shipped_base(name: str) -> str:
    return f"__import__('histnet_mm').config_path({name!r})"


def spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    """Return at most ``most`` items, evenly spaced."""
    return items[:: math.ceil(len(items) / most) or 1]


def multiple(length: float, of: int = 32) -> int:
    return max(of, round(length / of) * of)


def validation_subset(images: int, most: float) -> str:
    """Return the argument that keeps validation short, if there are many images."""
    step = math.ceil(images / max(most, 1))
    return f', indices=list(range(0, {images}, {step}))' if step > 1 else ''


def two_phases(length: Length, best_score: str) -> str:
    split = PHASES['base']
    return f"""\
# The base trains alone, then with HistNet. The result is the running average of the weights,
# at its best on the validation images.
train_cfg = dict(type='TimedTrainLoop')
phases = [
    dict(
        name='base',
        train='base',
        train_cfg=dict({length.part(0, split)}, val_at=[0.7]),
        param_scheduler=[dict(type='ProgressLR', span=(0, {split}), by_epoch=False)],
    ),
    dict(
        name='joint',
        train='all',
        train_cfg=dict({length.part(split, 1)}, val_at=[0.6, 1]),
        param_scheduler=[dict(type='ProgressLR', span=({split}, 1), by_epoch=False)],
        custom_hooks=[dict(type='EMAHook', momentum=0.1, interval=4)],
        default_hooks=dict(
            checkpoint=dict(save_best={best_score!r}, rule='greater', end_with_best=True)
        ),
    ),
]
default_hooks = dict(checkpoint=dict(interval=200), samples=dict(count=0))
"""


def adamw(rate: float, decay: float, backbone_share: float) -> str:
    return f"""\
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='AdamW', lr={rate}, weight_decay={decay}, fused=True),
    paramwise_cfg=dict(
        custom_keys={{
            'backbone': dict(lr_mult={backbone_share}),
            'encoder.histogram': dict(lr_mult=0.1, decay_mult=0),
        }}
    ),
)"""
