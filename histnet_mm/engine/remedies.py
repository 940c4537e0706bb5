"""Mend a config before a runner reads it, and fit its loaders to the machine."""

import copy
import multiprocessing
import os
import uuid
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device

from histnet_mm.data.parallel import usable_cores
from histnet_mm.tasks.table import find_task

MOST_WORKERS = 8


class OnceFormattedConfig(Config):
    """mmengine formats the whole config for each log and save, which takes longer than a step."""

    _formatted: dict[str, str] = {}  # noqa: RUF012

    @property
    def pretty_text(self) -> str:
        content = repr(self._cfg_dict)
        if content not in self._formatted:
            text = super().pretty_text
            self._formatted.clear()
            self._formatted[content] = text
        return self._formatted[content]


def mended(cfg: Config) -> Config:
    """Return a copy that saves safely and resumes at once, with the task's own remedies."""
    cfg = copy.deepcopy(cfg)
    object.__setattr__(cfg, '__class__', OnceFormattedConfig)
    cfg.default_hooks = cfg.get('default_hooks') or {}
    hook = cfg.default_hooks.get('checkpoint') or dict(type='CheckpointHook', interval=1)
    if hook['type'] == 'CheckpointHook':
        cfg.default_hooks.checkpoint = {**hook, 'type': 'SafeCheckpointHook'}
    if (cfg.get('train_cfg') or {}).get('type') == 'IterBasedTrainLoop':
        cfg.train_cfg.type = 'SkippingTrainLoop'
    if task := find_task(cfg):
        task.mend(cfg)
    # mmengine finds loggers and visualisers by name, and would hand back an earlier run's.
    name = cfg.get('experiment_name') or Path(cfg.filename or 'run').stem
    cfg.experiment_name = f'{name}_{uuid.uuid4().hex[:6]}'
    if cfg.get('visualizer'):
        cfg.visualizer.name = cfg.experiment_name
    return cfg


def fitted_loader(loader: dict[str, Any]) -> dict[str, Any]:
    """Choose workers and pinned memory, where the config does not."""
    on_gpu = get_device() == 'cuda'
    cores = usable_cores() // int(os.environ.get('LOCAL_WORLD_SIZE', 1))
    # On a CPU the model needs the cores more. Without fork, a worker would run the user's script.
    workers = min(cores - 1 if on_gpu else cores // 8, MOST_WORKERS)
    if 'fork' not in multiprocessing.get_all_start_methods():
        workers = 0
    loader = {'num_workers': max(workers, 0), 'pin_memory': on_gpu, **loader}
    if not loader['num_workers']:  # torch refuses these without workers
        loader |= dict(persistent_workers=False, prefetch_factor=None)
    return loader
