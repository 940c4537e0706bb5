"""Refuse the options that a host's class would swallow or choke on."""

import inspect
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from histnet_mm.errors import InputError


def parameter_names(*classes: type) -> set[str]:
    """Return the keyword arguments that the classes' constructors name."""
    signatures = (inspect.signature(cls).parameters.values() for cls in classes)
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return {p.name for own in signatures for p in own if p.kind not in variadic}


def refuse_unknown(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse the first of ``given`` that is not ``known``, and name the nearest that are."""
    for name in given:
        if name not in known:
            closest = get_close_matches(str(name), sorted(known), cutoff=0)
            raise InputError(f'{owner} has no {name!r}. The closest are {closest}.')
