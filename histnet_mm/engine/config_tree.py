"""Walk a config."""

from collections.abc import Iterator
from typing import Any


def nested_dicts(node: Any) -> Iterator[dict]:
    """Yield every dict, outermost first. The caller may edit one before its children are read."""
    if isinstance(node, dict):
        yield node
        node = list(node.values())
    for child in node if isinstance(node, list | tuple) else ():
        yield from nested_dicts(child)
