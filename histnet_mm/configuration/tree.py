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


def leaves(node: Any, path: str = '') -> dict[str, Any]:
    """Return every value by its dotted key. A list of plain values counts as one value."""
    if isinstance(node, dict):
        children = node.items()
    elif isinstance(node, list | tuple) and any(nested_dicts(node)):
        children = dict(enumerate(node)).items()
    else:
        return {path: node}
    prefix = f'{path}.' if path else ''
    return {
        key: value
        for name, child in children
        for key, value in leaves(child, f'{prefix}{name}').items()
    }


def places(node: Any, value: Any, path: str) -> Iterator[str]:
    """Yield the dotted key of each place where ``value`` stands."""
    if node == value:
        yield path
    elif isinstance(node, dict | list | tuple):
        for name, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from places(child, value, f'{path}.{name}')
