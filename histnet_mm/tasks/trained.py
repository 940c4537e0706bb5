"""Build a config's model with trained weights, outside a runner."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DATASETS, MODELS

from histnet_mm.checkpoints.fit import check_fit, check_trained, saved_dataset_meta
from histnet_mm.checkpoints.loading import read_checkpoint, saved_weights
from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.errors import InputError
from histnet_mm.tasks.configs import eval_dataset, load_config, read_config, scope_of
from histnet_mm.tasks.run_folder import config_of, is_run, weights_of
from histnet_mm.tasks.table import task_of


def config_and_weights(
    config: str | Path | Config, weights: str | Path | None, options: dict[str, Any] | None = None
) -> tuple[Config, str | Path | None]:
    """Load a config and find its weights. A run's folder stands for either, or for both."""
    if isinstance(config, str | Path) and is_run(config):
        run, weights = Path(config), weights or weights_of(config)
        config = read_config(config_of(run))
        config.work_dir = str(run)  # the file says where the run was trained, not where it is
        task_of(config).relocate(config, run)
    if weights and is_run(weights):
        weights = weights_of(weights)
    return load_config(config, options), weights


def load_model(cfg: Config, weights: str | Path | None) -> Any:
    """Return the model in eval mode, with its ``dataset_meta``.

    Without ``weights``, the zoo's for this config are used. Config text in a checkpoint never is.
    """
    source = find_weights(str(weights or Path(cfg.filename or '').stem))
    checkpoint, task = read_checkpoint(source), task_of(cfg)
    with scope_of(cfg):
        config = task.model_config(cfg, cfg.model, lambda: checkpoint)
        model = revert_sync_batchnorm(MODELS.build(config))
        check_fit(model, checkpoint, source)
        check_trained(model, checkpoint, source)
        model.dataset_meta = task.dataset_meta(cfg, checkpoint)
    model.load_state_dict(saved_weights(checkpoint), strict=False)
    return model.eval()


def named_classes(cfg: Config, checkpoint: dict) -> dict:
    """Return the checkpoint's data set information or, if it names no classes, the config's."""
    meta = saved_dataset_meta(checkpoint)
    if 'classes' not in meta:
        meta = DATASETS.build(dict(eval_dataset(cfg), lazy_init=True)).metainfo
    if 'classes' not in meta:
        raise InputError('Neither the checkpoint nor the test data set names the classes.')
    return meta
