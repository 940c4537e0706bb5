"""Seeded splits, the same on every machine and Python."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar('T')


def shuffled(items: Sequence[T], seed: int = 0) -> list[T]:
    generator = random.Random(seed)  # only random() is promised never to change
    return sorted(items, key=lambda _: generator.random())


def hold_out(items: Sequence[T], count: int, seed: int = 0) -> tuple[list[T], list[T]]:
    """Split off ``count`` items. Both parts keep their order."""
    held = set(shuffled(range(len(items)), seed)[:count])
    kept = [item for index, item in enumerate(items) if index not in held]
    return kept, [item for index, item in enumerate(items) if index in held]
