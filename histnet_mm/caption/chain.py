"""Resolve a captioner's config: which Convnets it needs, and how large each layer is.

A captioner's config names its Convnets' configs::

    convnets = dict(ml=dict(config='mlnet_...'), ma=dict(config='manet_...', start_from='ml'))
    model = dict(type='Captioner', convnets=['ma'])

An entry may also give ``options`` for that config, or trained ``weights``.
"""

from pathlib import Path

from mmengine.config import Config
from mmengine.registry import DATASETS

from histnet_mm.caption.vocabulary import frequent_words, unpack_names
from histnet_mm.checkpoints.loading import read_checkpoint
from histnet_mm.engine.phases import FINAL
from histnet_mm.errors import InputError
from histnet_mm.paths import find_config


def convnet_chain(cfg: Config) -> dict[str, Config]:
    """Return the configs of the Convnets used and of those they start from, in training order.

    Each has ``weights``: where its trained weights are or will be, or None for SL-Net.
    """
    chain: dict[str, Config] = {}
    folder = Path(cfg.get('convnet_dir') or cfg.get('work_dir', ''))

    def add(name: str, waiting: tuple[str, ...]) -> Config:
        if name not in cfg.get('convnets', ()) or name in waiting:
            raise InputError(f'The Convnet {name!r} is not in convnets, or starts from itself.')
        if name not in chain:
            entry = cfg.convnets[name]
            child = Config.fromfile(find_config(entry['config']))
            child.merge_from_dict(entry.get('options', {}))
            child.work_dir, child.launcher = str(folder / name), cfg.get('launcher', 'none')
            trained = str(folder / name / FINAL) if child.get('train_dataloader') else None
            child.weights = entry.get('weights', trained)
            if entry.get('start_from') and 'weights' not in entry:
                child.model.start_from = add(entry['start_from'], (*waiting, name)).weights
            chain[name] = child
        return chain[name]

    for name in cfg.model.get('convnets', ()):
        add(name, ())
    return chain


def _stored_names(state_dict: dict, key: str, source: object) -> list[str]:
    if key not in state_dict:
        raise InputError(f'{source} belongs to another model: it lacks {key}.')
    return unpack_names(state_dict[key])


def sized_model(cfg: Config, checkpoint: str | None) -> dict:
    """Fill in the model's labels and words: from the checkpoint if any, else from the data."""
    model = dict(cfg.model)
    saved = read_checkpoint(checkpoint).get('state_dict', {}) if checkpoint else {}
    if 'convnets' not in model:
        if checkpoint:
            model |= dict(labels=_stored_names(saved, 'names', checkpoint), start_from=None)
        elif cfg.get('train_dataloader'):
            model['labels'] = DATASETS.build(cfg.train_dataloader.dataset).metainfo['classes']
        return model
    chain, convnets = convnet_chain(cfg), {}
    for name in model['convnets']:
        child = chain[name]
        if checkpoint:
            labels = _stored_names(saved, f'convnets.{name}.names', checkpoint)
            convnets[name] = dict(child.model, labels=labels, pretrained=False, start_from=None)
        else:
            trained = child.weights if child.weights and Path(child.weights).exists() else None
            convnets[name] = dict(sized_model(child, trained), weights=child.weights)
    if checkpoint:
        words = _stored_names(saved, 'names', checkpoint)
    else:
        captions = DATASETS.build(cfg.train_dataloader.dataset).captions
        words = frequent_words(captions, **cfg.vocabulary)
    return dict(model, convnets=convnets, words=words)
