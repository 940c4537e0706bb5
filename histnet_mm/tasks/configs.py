"""Load a config by path or by shipped name."""

import copy
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.registry import DefaultScope
from mmengine.utils import import_modules_from_strings

from histnet_mm.configuration.overrides import check_overrides, merge_options
from histnet_mm.errors import InputError
from histnet_mm.paths import find_config
from histnet_mm.tasks.table import task_of

_scope_lock = threading.RLock()  # mmengine has one scope for the whole process


@contextmanager
def scope_of(cfg: Config) -> Iterator[None]:
    """Let type names mean what this config's host means by them."""
    with _scope_lock, DefaultScope.overwrite_default_scope(cfg.get('default_scope', 'mmengine')):
        yield


def read_config(config: str | Path) -> Config:
    path = find_config(config)
    try:
        cfg = Config.fromfile(path, import_custom_modules=False)
    except (OSError, SyntaxError, KeyError, NameError, TypeError, AttributeError) as error:
        raise InputError(f'{path} is not a valid config: {error}') from error
    if 'work_dir' in cfg and isinstance(cfg.get('phase'), dict):
        cfg.pop('phase')  # a format 1 runner's note in the config that it dumped
    return cfg


def load_config(config: str | Path | Config, options: dict[str, Any] | None = None) -> Config:
    """Read a config, apply dotted-key ``options``, and register what its task needs."""
    original = config if isinstance(config, Config) else read_config(config)
    cfg = copy.deepcopy(original)
    merge_options(cfg, copy.deepcopy(options or {}))
    if 'model' not in cfg:
        raise InputError(f'{cfg.filename} defines no model.')
    task_of(cfg)
    import_modules_from_strings(**cfg.get('custom_imports') or dict(imports=None))
    with scope_of(cfg):
        check_overrides(original, cfg)
    return cfg


def eval_dataset(cfg: Config) -> dict:
    """Return the test data set's config from inside any wrappers."""
    dataset = cfg.test_dataloader.dataset
    while 'pipeline' not in dataset:
        dataset = dataset['dataset'] if 'dataset' in dataset else dataset['datasets'][0]
    return dataset
