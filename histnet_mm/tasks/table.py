"""The tasks. Adding one takes a package with a ``task.py``, and a row here."""

import importlib
from typing import TYPE_CHECKING

from histnet_mm.errors import InputError

if TYPE_CHECKING:
    from mmengine.config import Config

    from histnet_mm.tasks.interface import Task

TASKS = dict(mmseg='seg', mmdet='det', mmengine='caption')
"""Each task's package, by the ``default_scope`` of its configs."""


def task_named(name: str) -> 'Task':
    """Import a task, which registers its models."""
    return importlib.import_module(f'histnet_mm.{name}.task').TASK


def find_task(cfg: 'Config') -> 'Task | None':
    name = TASKS.get(cfg.get('default_scope', 'mmengine'))
    return task_named(name) if name else None


def task_of(cfg: 'Config') -> 'Task':
    if task := find_task(cfg):
        return task
    raise InputError(f'{cfg.filename}: default_scope is {cfg.default_scope!r}, not in {[*TASKS]}.')
