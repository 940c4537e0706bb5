"""Resolve a captioner's config: which Convnets it needs, and how large each layer is.

A captioner's config names its Convnets' configs::

    convnets = dict(ml=dict(config='mlnet_...'), ma=dict(config='manet_...', start_from='ml'))
    model = dict(type='Captioner', convnets=['ma'])

An entry may also give ``options`` for that config, or trained ``weights``.
"""

from pathlib import Path
from typing import NamedTuple

from mmengine.config import Config
from mmengine.registry import DATASETS

from histnet_mm.caption.vocabulary import frequent_words, unpack_names
from histnet_mm.checkpoints.loading import read_checkpoint, saved_weights
from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.configuration.tree import leaves
from histnet_mm.engine.plan import FINAL
from histnet_mm.errors import InputError
from histnet_mm.tasks.configs import load_config

ENTRY_KEYS = ('config', 'options', 'start_from', 'weights')


class Link(NamedTuple):
    """One Convnet of a captioner."""

    cfg: Config
    weights: str | None
    """Where its trained weights are or will be. SL-Net has none."""
    is_trained_here: bool


def convnet_chain(cfg: Config) -> dict[str, Link]:
    """Return the Convnets that are used and those that they start from, in training order."""
    for name, entry in cfg.get('convnets', {}).items():
        if 'config' not in entry or set(entry) - set(ENTRY_KEYS):
            raise InputError(
                f'convnets.{name} has {sorted(entry)}. It needs a config, and may have '
                f'{", ".join(ENTRY_KEYS[1:])}.'
            )
    chain: dict[str, Link] = {}

    def add(name: str, waiting: tuple[str, ...]) -> Link:
        if name not in cfg.get('convnets', ()) or name in waiting:
            raise InputError(f'The Convnet {name!r} is not in convnets, or starts from itself.')
        if name not in chain:
            entry, child = cfg.convnets[name], _convnet_config(cfg, name)
            if 'weights' in entry or not child.get('train_dataloader'):
                weights = entry.get('weights')
                chain[name] = Link(child, weights and find_weights(str(weights)), False)
            else:
                if entry.get('start_from'):
                    child.model.start_from = add(entry['start_from'], (*waiting, name)).weights
                chain[name] = Link(child, str(Path(child.work_dir, FINAL)), True)
        return chain[name]

    for name in cfg.model.get('convnets', ()):
        add(name, ())
    return chain


def _convnet_config(cfg: Config, name: str) -> Config:
    """A Convnet follows the captioner's precision and ``--amp``, unless its options set them."""
    entry = cfg.convnets[name]
    child = load_config(entry['config'], entry.get('options'))
    folder = Path(cfg.get('convnet_dir') or cfg.get('work_dir', ''), name)
    child.work_dir, child.launcher = str(folder), cfg.get('launcher', 'none')
    own = leaves(entry.get('options') or {})
    if 'precision' in cfg.model and 'model.precision' not in own:
        child.model.precision = cfg.model.precision
    wrapper = cfg.get('optim_wrapper') or {}
    is_amp = wrapper.get('type') == 'AmpOptimWrapper' and 'optim_wrapper.type' not in own
    if is_amp and child.get('optim_wrapper'):
        amp_keys = {'type', 'loss_scale', 'dtype'} & set(wrapper)
        child.optim_wrapper.update({key: wrapper[key] for key in amp_keys})
    return child


def _stored_names(checkpoint: dict, key: str) -> list[str]:
    weights = saved_weights(checkpoint)
    if key not in weights:
        raise InputError(f'The checkpoint belongs to another model: it lacks {key}.')
    return unpack_names(weights[key])


def sized_model(cfg: Config, model: dict, checkpoint: dict | None) -> dict:
    """Fill in a model's labels and words: from the checkpoint if any, else from the data."""
    if 'convnets' not in model:
        if checkpoint:
            return dict(model, labels=_stored_names(checkpoint, 'names'), start_from=None)
        if cfg.get('train_dataloader'):
            return dict(
                model, labels=DATASETS.build(cfg.train_dataloader.dataset).metainfo['classes']
            )
        return dict(model)
    chain, convnets = convnet_chain(cfg), {}
    for name in model['convnets']:
        child, weights, is_trained_here = chain[name]
        if checkpoint:
            labels = _stored_names(checkpoint, f'convnets.{name}.names')
            convnets[name] = dict(child.model, labels=labels, pretrained=False, start_from=None)
        else:
            given = read_checkpoint(weights) if weights and not is_trained_here else None
            convnets[name] = dict(sized_model(child, child.model, given), weights=weights)
    if checkpoint:
        words = _stored_names(checkpoint, 'names')
    else:
        captions = DATASETS.build(cfg.train_dataloader.dataset).captions
        words = frequent_words(captions, **cfg.vocabulary)
    return dict(model, convnets=convnets, words=words)
