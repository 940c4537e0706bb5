"""Refuse an override that would have no effect. mmengine accepts any key, and says nothing."""

import ast
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mmengine.config import Config

from histnet_mm.configuration.keys import PHASE, TOP_LEVEL, keys_of
from histnet_mm.configuration.tree import leaves, places
from histnet_mm.errors import InputError

TYPO = 0.8
"""From this similarity to a key that is read, a name is taken for a slip of the pen."""


def merge_options(cfg: Config, options: dict[str, Any]) -> None:
    """Apply overrides by dotted key, as ``--cfg-options`` does."""
    for key, value in options.items():
        try:
            cfg.merge_from_dict({key: value})
        except (KeyError, TypeError, AttributeError) as error:
            closest = _closest(key, leaves(cfg.to_dict()))
            raise InputError(f'The config has no place for {key}.{closest}') from error


def check_against_file(cfg: Config) -> None:
    """Check what a host's script or a program has changed since the config was read."""
    if cfg.filename and Path(cfg.filename).is_file():
        check_overrides(Config.fromfile(cfg.filename, import_custom_modules=False), cfg)
    else:
        check_overrides(cfg, cfg)


def check_overrides(original: Config, changed: Config) -> None:
    """Check each difference between two configs, and the mistakes that a file itself can hold."""
    old, new = original.to_dict(), changed.to_dict()
    for name, value in new.items():
        is_changed = name not in old or old[name] != value
        if name not in TOP_LEVEL and (is_changed or get_close_matches(name, TOP_LEVEL, 1, 0.9)):
            _check_variable(name, old, new)
        elif is_changed and name != 'phases':
            _check_new_keys(old.get(name), value, name)
            _check_not_shadowed(name, old, new)
    for index, phase in enumerate(new.get('phases') or ()):
        for name, value in phase.items():
            if name not in PHASE | TOP_LEVEL:
                raise _unread(f'phases.{index}.{name}', PHASE | TOP_LEVEL)
            _check_new_keys(new.get(name), value, f'phases.{index}.{name}')
    for name in _pipelines_set_in(changed.filename):
        if name in new:
            _check_variable(name, old, new)


def _closest(key: str, known: Iterable[str], prefix: str = '') -> str:
    closest = get_close_matches(key, sorted(known), n=1, cutoff=0)
    return f' The nearest key is {prefix}{closest[0]}.' if closest else ''


def _unread(path: str, known: Iterable[str]) -> InputError:
    parent, dot, key = path.rpartition('.')
    return InputError(f'{path} would have no effect.{_closest(key, known, parent + dot)}')


def _uses(value: Any, cfg: dict) -> list[str]:
    return [p for name in sorted(TOP_LEVEL & set(cfg)) for p in places(cfg[name], value, name)]


def _check_variable(name: str, old: dict, new: dict) -> None:
    """A variable matters only through the keys into which the file has copied it."""
    copies = _uses(old[name], old) if name in old else []
    now = _uses(new[name], new)
    is_trivial = not isinstance(new[name], dict | list | tuple | str)  # 2 may stand anywhere
    if set(now) & set(copies) if is_trivial else now:
        return
    if name.endswith('_pipeline'):
        pipelines = (key.rpartition('.pipeline.')[0] for key in leaves(new))
        split = name.removesuffix('pipeline')
        copies = [f'{key}.pipeline' for key in pipelines if key.startswith(f'{split}dataloader')]
    if copies:
        closest = get_close_matches(name, copies, n=1, cutoff=0)[0]
        raise InputError(
            f'Changing {name} would have no effect: it is only a variable of the config file. '
            f'The nearest key is {closest}.'
        )
    raise _unread(name, TOP_LEVEL | {key for key in leaves(new) if key.endswith(f'.{name}')})


def _check_new_keys(old: Any, new: Any, path: str) -> None:
    if isinstance(new, list | tuple):
        same_length = isinstance(old, list | tuple) and len(old) == len(new)
        for index, child in enumerate(new):
            _check_new_keys(old[index] if same_length else None, child, f'{path}.{index}')
    if not isinstance(new, dict) or new == old:
        return
    old = old if isinstance(old, dict) else {}
    for key, value in new.items():
        if key not in old:
            _check_new_key(str(key), {**old, **new}, old, path)
        _check_new_keys(old.get(key), value, f'{path}.{key}')


def _check_new_key(key: str, node: dict, old: dict, path: str) -> None:
    names, complete = keys_of(path.rpartition('.')[2], node)
    if key in names:
        return
    known = names | set(map(str, old))
    deeper = [below for below in leaves(old) if below.endswith(f'.{key}')]
    if deeper and (complete or path.startswith('model.')):
        raise _unread(f'{path}.{key}', deeper)
    if complete or get_close_matches(key, known, 1, TYPO):
        raise _unread(f'{path}.{key}', known)


def _check_not_shadowed(name: str, old: dict, new: dict) -> None:
    before, phases = leaves(old.get(name), name), [leaves(p) for p in new.get('phases') or ()]
    for key, value in leaves(new[name], name).items():
        if phases and before.get(key) != value and all(key in phase for phase in phases):
            raise InputError(
                f'{key} would have no effect: every phase sets its own. The nearest key is '
                f'phases.0.{key}.'
            )


def _pipelines_set_in(filename: str | None) -> set[str]:
    """Return the pipelines that a child config assigns and never hands to a loader."""
    if not (filename and filename.endswith('.py') and Path(filename).is_file()):
        return set()
    nodes = ast.walk(ast.parse(Path(filename).read_bytes()))
    names = [(node.id, type(node.ctx)) for node in nodes if isinstance(node, ast.Name)]
    if ('_base_', ast.Store) not in names:
        return set()
    pipelines = ('train_pipeline', 'test_pipeline')
    return {p for p in pipelines if (p, ast.Store) in names and (p, ast.Load) not in names}
