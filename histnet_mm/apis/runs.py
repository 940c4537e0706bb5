"""Train and test any of the three tasks, with the options of the hosts' scripts."""

import json
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process
from mmengine.registry import RUNNERS

from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.errors import InputError
from histnet_mm.files import replacing
from histnet_mm.paths import is_writable
from histnet_mm.tasks.configs import load_config
from histnet_mm.tasks.report_hook import ReportHook, ScoredFilesHook
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.trained import config_and_weights


def _runner_config(cfg: Config, work_dir: str | Path | None, launcher: str) -> Config:
    default = cfg.get('work_dir') or Path('work_dirs', Path(cfg.filename or 'run').stem)
    cfg.work_dir, cfg.launcher = str(work_dir or default), launcher
    cfg.runner_type = cfg.get('runner_type', 'HistRunner')
    return cfg


def train(
    config: str | Path | Config,
    work_dir: str | Path | None = None,
    options: dict[str, Any] | None = None,
    resume: bool | str | Path = False,
    amp: bool = False,
    auto_scale_lr: bool = False,
    launcher: str = 'none',
) -> Path:
    """Train every phase of a config, and return the path of the final weights.

    Args:
        options: Overrides by dotted key, as ``--cfg-options``.
        resume: True continues from the work directory's last save; a path names another save.
    """
    cfg = _runner_config(load_config(config, options), work_dir, launcher)
    cfg.resume = str(resume) if isinstance(resume, Path) else resume or cfg.get('resume', False)
    if amp:
        cfg.optim_wrapper.update(type='AmpOptimWrapper', loss_scale='dynamic')
    if auto_scale_lr:
        if 'base_batch_size' not in (cfg.get('auto_scale_lr') or {}):
            raise InputError('--auto-scale-lr needs auto_scale_lr.base_batch_size in the config.')
        cfg.auto_scale_lr.enable = True
    RUNNERS.build(cfg).train()
    return Path(cfg.work_dir, 'final.pth')


def test(
    config: str | Path | Config,
    checkpoint: str | Path | None = None,
    work_dir: str | Path | None = None,
    options: dict[str, Any] | None = None,
    out: str | None = None,
    tta: bool = False,
    show: bool = False,
    show_dir: str | None = None,
    wait_time: float = 2,
    launcher: str = 'none',
    report: str | Path | None = None,
) -> dict[str, float]:
    """Score a checkpoint on the test split. The scores also go to the run's ``scores.json``.

    Args:
        config: A config, or a run's folder, which needs no ``checkpoint``.
        out: Where to keep predictions: a folder of masks, a ``.pkl`` of detections, or a ``.json``
            of captions.
        report: A folder for ``scores.json`` and ``report.html``. It may be the run's own.
    """
    cfg, checkpoint = config_and_weights(config, checkpoint, options)
    if checkpoint is None:
        raise InputError(f"{cfg.filename} needs a checkpoint to test. Give one, or a run's folder.")
    cfg = _runner_config(cfg, work_dir, launcher)
    if not is_writable(Path(cfg.work_dir).absolute()):
        raise InputError(f'No log can be written in {cfg.work_dir}. Choose another --work-dir.')
    cfg.load_from, cfg.resume, task = find_weights(str(checkpoint)), False, task_of(cfg)
    if show or show_dir:
        _draw_every_image(cfg, show, wait_time)
    if show_dir:
        task.keep_pictures(cfg, show_dir)
    if tta:
        if not (cfg.get('tta_model') and cfg.get('tta_pipeline')):
            raise InputError('--tta needs tta_model and tta_pipeline in the config.')
        for dataset in nested_dicts(cfg.test_dataloader.dataset):
            if 'pipeline' in dataset:
                dataset['pipeline'] = cfg.tta_pipeline
        cfg.model = dict(cfg.tta_model, module=cfg.model)
    if out:
        task.keep_predictions(cfg, out)
    hooks = [ScoredFilesHook(cfg), *([ReportHook(cfg, report)] if report else [])]
    runner = RUNNERS.build(cfg)
    for hook in hooks:
        runner.register_hook(hook)
    scores = runner.test()
    if is_main_process():
        with replacing(Path(runner.log_dir, 'scores.json')) as partial:
            partial.write_text(json.dumps(scores, indent=1, default=float))
    return scores


def _draw_every_image(cfg: Config, show: bool, wait_time: float) -> None:
    hook = cfg.get('default_hooks', {}).get('visualization')
    if not hook:
        raise InputError('--show and --show-dir need default_hooks.visualization in the config.')
    hook.update(draw=True, interval=1, show=show, wait_time=wait_time)
