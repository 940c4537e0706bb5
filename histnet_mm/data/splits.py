"""Seeded splits."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar('T')


def hold_out(items: Sequence[T], count: int, seed: int = 0) -> tuple[list[T], list[T]]:
    """Split off ``count`` items, the same ones on every machine and Python."""
    generator = random.Random(seed)  # only random() is promised never to change
    keys = [generator.random() for _ in items]
    held = set(sorted(range(len(items)), key=keys.__getitem__)[:count])
    kept = [item for index, item in enumerate(items) if index not in held]
    return kept, [item for index, item in enumerate(items) if index in held]
