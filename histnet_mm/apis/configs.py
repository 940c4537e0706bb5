"""Load a config by path or by shipped name."""

import copy
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.utils import import_modules_from_strings

from histnet_mm.errors import InputError
from histnet_mm.mmcv_ops.build import require_mmcv
from histnet_mm.paths import find_config

TASKS = dict(mmseg='seg', mmdet='det', mmengine='caption')


def task_of(cfg: Config) -> str:
    """Return ``'seg'``, ``'det'`` or ``'caption'``."""
    scope = cfg.get('default_scope', 'mmengine')
    if scope not in TASKS:
        raise InputError(f'{cfg.filename}: default_scope is {scope!r}, not one of {[*TASKS]}.')
    return TASKS[scope]


def load_config(config: str | Path | Config, options: dict[str, Any] | None = None) -> Config:
    """Read a config, apply dotted-key ``options``, and register what its task needs."""
    if isinstance(config, Config):
        cfg = copy.deepcopy(config)
    else:
        path = find_config(config)
        try:
            cfg = Config.fromfile(path, import_custom_modules=False)
        except (OSError, SyntaxError, KeyError, NameError, TypeError, AttributeError) as error:
            raise InputError(f'{path} is not a valid config: {error}') from error
    cfg.merge_from_dict(options or {})
    if 'model' not in cfg:
        raise InputError(f'{cfg.filename} defines no model.')
    if task_of(cfg) != 'caption':
        require_mmcv()
    import_modules_from_strings(f'histnet_mm.{task_of(cfg)}')
    import_modules_from_strings(**cfg.get('custom_imports') or dict(imports=None))
    return cfg
