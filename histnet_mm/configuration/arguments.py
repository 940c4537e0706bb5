"""Which arguments a class takes, and refusing those that it would swallow or choke on."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from histnet_mm.errors import InputError


class Keys(NamedTuple):
    names: set[str]
    complete: bool
    """False if other names may be read too."""


def parameter_names(*callables: Callable) -> set[str]:
    """Return the keyword arguments that functions, or classes' constructors, name."""
    signatures = (inspect.signature(each).parameters.values() for each in callables)
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return {p.name for own in signatures for p in own if p.kind not in variadic} - {'self'}


def constructor_keys(cls: type) -> Keys:
    """Follow ``**kwargs`` up through the base classes, until one takes no more."""
    names: set[str] = set()
    complete = True
    for base in cls.__mro__[:-1]:
        if constructor := vars(base).get('__init__'):
            names |= parameter_names(constructor)
            rest = inspect.getfullargspec(inspect.unwrap(constructor)).varkw
            if not rest:
                return Keys(names, complete)
            complete &= _only_passes_up(constructor, rest)
    return Keys(names, complete=False)


def _only_passes_up(constructor: Callable, rest: str) -> bool:
    """Say whether ``**rest`` goes to the next constructor, and nothing else reads it."""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(constructor)))))
    except (OSError, SyntaxError):
        return False
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == rest]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    upward = [call for call in calls if ast.unparse(call.func).endswith('.__init__')]
    passed = [word.value for call in upward for word in call.keywords if word.arg is None]
    return bool(uses) and all(use in passed for use in uses)


def refuse_unknown(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first of ``given`` that is not ``known``, and name the nearest that are."""
    for name in given:
        if name not in known:
            closest = get_close_matches(str(name), sorted(known), cutoff=0)
            raise InputError(f'{owner} has no {name!r}. The closest are {closest}.')
