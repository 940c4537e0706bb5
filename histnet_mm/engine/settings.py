"""The settings that decide what a phase trains. Each save records them, and a resume compares."""

import ast
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import get_world_size

from histnet_mm.configuration.tree import leaves
from histnet_mm.data.prepared import Prepared
from histnet_mm.files import sha256

Settings = dict[str, Any]
History = dict[str, Settings]

TRAINING = (
    *('model', 'data_preprocessor', 'load_from', 'train_dataloader', 'train_cfg', 'randomness'),
    *('optim_wrapper', 'param_scheduler', 'custom_hooks', 'convnets', 'vocabulary'),
)
FREE = (
    *('*model.test_cfg*', '*.prediction', 'model.beams', 'model.max_length'),
    *('model.test_scales', 'model.retrieval', '*train_cfg.val_*', '*.dynamic_intervals*'),
    *('*model.precision', '*optim_wrapper.type', '*.loss_scale*', '*optim_wrapper.dtype'),
    *('*.fused', '*train_cfg.type', '*.num_workers', '*.persistent_workers', '*.pin_memory'),
    *('*.prefetch_factor', '*.default_hooks.*', '*.val_dataloader.*', '*.test_dataloader.*'),
    *('convnets.*.name', '*._delete_'),
)
"""They change how a model is scored or how fast it trains, and may differ on resuming."""

SCHEDULE = ('train_cfg.max_*', 'param_scheduler*', 'optim_wrapper.optimizer.lr')
"""The phase in progress follows a change to these for its remaining steps."""

PARTIAL = 'partial'
"""Marks settings that were read from a format 1 save's config text."""
RESPELLED = ('*.frozen_layers', '*_head.type', '*.pipeline.*', '*.split', '*.start_from')
"""The shipped configs have rewritten these since format 1, so its saves are not held to them."""
CONTENT = 'content'


def matches(key: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(key, pattern) for pattern in patterns)


def _written_settings(cfg: dict, part: str) -> Settings:
    everything = leaves({key: cfg[key] for key in TRAINING if cfg.get(key) is not None})
    settings = {key: _plain(value) for key, value in everything.items() if not matches(key, FREE)}
    for key in settings:
        if key.endswith('dataset.name'):  # a data set may move
            settings[key] = Path(settings[key]).name
    return settings | dict(train=part)


def settings_of(cfg: Config, part: str) -> Settings:
    """Return a phase's settings by dotted key, with digests of its data and starting weights."""
    whole = cfg.to_dict()
    settings = _written_settings(whole, part)
    for key, value in leaves({name: whole.get(name) for name in TRAINING}).items():
        dataset = key.removesuffix('.name')
        if key.startswith('train_dataloader') and dataset != key:
            if split := settings.get(f'{dataset}.split'):
                settings[f'{dataset}.{CONTENT}'] = Prepared(value).fingerprint(split)
        elif key == 'model.start_from' and value and Path(value).is_file():
            settings[key] = f'a file with the hash {sha256(value)[:16]}'
    if (scaling := whole.get('auto_scale_lr') or {}).get('enable'):
        settings['auto_scale_lr'] = f'{get_world_size()} processes for {scaling["base_batch_size"]}'
    return settings


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return (
        str(value) if isinstance(value, Path) else getattr(value, '__name__', type(value).__name__)
    )


def differences(saved: Settings, planned: Settings) -> dict[str, str]:
    """Describe each setting that has changed, by its key."""
    keys = saved.keys() | planned.keys()
    if saved.get(PARTIAL):
        shared = {key for key in saved.keys() & planned if not matches(key, RESPELLED)}
        keys = shared | {key for key in keys if matches(key, SCHEDULE)}
    changes = {}
    for key in sorted(keys):
        dataset, _, last = key.rpartition('.')
        is_only_renamed = last == 'name' and f'{dataset}.{CONTENT}' in keys
        if saved.get(key) == planned.get(key) or is_only_renamed:
            continue
        now, then = (repr(side[key]) if key in side else 'unset' for side in (planned, saved))
        changes[key] = f'{key} is {now}, and was {then}'
        if last == CONTENT:
            changes[key] = f'{dataset} holds other images or labels than it did'
    return changes


def read_config_text(text: str) -> dict:
    """Read the config that mmengine prints into a checkpoint, without running any of it."""
    try:
        statements = ast.parse(text).body
    except SyntaxError:
        return {}
    assignments = (node for node in statements if isinstance(node, ast.Assign))
    return {ast.unparse(node.targets[0]): _literal(node.value) for node in assignments}


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Call) and ast.unparse(node.func) == 'dict':
        positional = _literal(node.args[0]) if node.args else {}
        return {**positional, **{word.arg: _literal(word.value) for word in node.keywords}}
    if isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        return {_literal(key): _literal(value) for key, value in pairs if key}
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(item) for item in node.elts]
    try:
        return ast.literal_eval(node)
    except ValueError:
        return ast.unparse(node)


def format_1_history(cfg: dict) -> History:
    """Return what is known of a save that has only its own phase's config."""
    phase = cfg.get('phase') or dict(name='', train='all')
    settings = _written_settings(dict(cfg, load_from=None), phase['train'])
    return {phase['name']: settings | {PARTIAL: True}}
