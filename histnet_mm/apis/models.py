"""Build a config's model with trained weights, outside a runner."""

from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DATASETS, MODELS, DefaultScope

from histnet_mm.apis.configs import task_of
from histnet_mm.checkpoints.loading import check_fit, read_checkpoint, saved_weights
from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.errors import InputError


def scope_of(cfg: Config) -> Any:
    """Return a context in which type names mean what this config's host means by them."""
    return DefaultScope.overwrite_default_scope(cfg.get('default_scope', 'mmengine'))


def eval_dataset(cfg: Config) -> dict:
    """Return the test data set's config from inside any wrappers."""
    dataset = cfg.test_dataloader.dataset
    while 'pipeline' not in dataset:
        dataset = dataset['dataset'] if 'dataset' in dataset else dataset['datasets'][0]
    return dataset


def load_model(cfg: Config, weights: str | Path | None) -> Any:
    """Return the model in eval mode. A segmentor or detector gets its ``dataset_meta``.

    Without ``weights``, the zoo's for this config are used. Config text in a checkpoint never is.
    """
    source = find_weights(str(weights or Path(cfg.filename or '').stem))
    checkpoint, config = read_checkpoint(source), cfg.model
    with scope_of(cfg):
        if task_of(cfg) == 'caption':
            from histnet_mm.caption.chain import sized_model

            config = sized_model(cfg, source)
        model = revert_sync_batchnorm(MODELS.build(config))
        check_fit(model, checkpoint, source)
        if task_of(cfg) != 'caption':
            model.dataset_meta = _dataset_meta(checkpoint.get('meta', {}), cfg)
    model.load_state_dict(saved_weights(checkpoint), strict=False)
    return model.eval()


def _dataset_meta(meta: dict, cfg: Config) -> dict:
    """Older zoo files name their classes another way, or leave that to the config's data set."""
    if meta.get('dataset_meta'):
        return meta['dataset_meta']
    if meta.get('CLASSES'):
        return dict(classes=meta['CLASSES'], palette=meta.get('PALETTE'))
    dataset = eval_dataset(cfg)
    meta = DATASETS.build(dict(dataset, lazy_init=True)).metainfo
    if 'classes' not in meta:
        raise InputError('Neither the checkpoint nor the test data set names the classes.')
    return meta
