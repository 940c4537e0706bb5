"""Check that a checkpoint fits a model and its data. The hosts would load any, with a warning."""

import re
from collections.abc import Sequence

from mmengine.logging import print_log
from torch import nn

from histnet_mm.checkpoints.loading import saved_weights
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import additions

OPTIONAL_PARTS = ('auxiliary_head.', 'data_preprocessor.')
OPTIONAL_BUFFERS = ('num_batches_tracked', 'input_affine')


def check_fit(model: nn.Module, checkpoint: dict, name: str, within: str = '') -> None:
    """Refuse a checkpoint of another model.

    Only HistNet's additions may be missing, and only an auxiliary head may be left over.
    ``within`` limits the check to the keys with that prefix.
    """
    saved, wanted = saved_weights(checkpoint), model.state_dict()
    absent = wanted.keys() - saved.keys()
    added = tuple(f'{prefix}.' for prefix in additions(model))
    faults = {
        'lacks': [key for key in absent if not key.startswith(added + OPTIONAL_PARTS)],
        'has no place for': [k for k in saved.keys() - wanted if not k.startswith(OPTIONAL_PARTS)],
        'has another shape for': [
            key for key in wanted.keys() - absent if wanted[key].shape != saved[key].shape
        ],
    }
    for fault, keys in faults.items():
        keys = sorted(k for k in keys if k.startswith(within) and not k.endswith(OPTIONAL_BUFFERS))
        if keys:
            raise InputError(
                f'{name} belongs to another model: one side {fault} {keys[0]}, and so for '
                f'{len(keys)} tensors in all. Use the config that it was trained with; to '
                'fine-tune it with another head, put load_from inside the first phase.'
            )


def check_trained(model: nn.Module, checkpoint: dict, name: str) -> None:
    """Refuse to predict with context layers that the checkpoint lacks, unless they do nothing."""
    saved = saved_weights(checkpoint)
    for prefix, addition in additions(model).items():
        for part, layers in addition.named_children():
            keys = [f'{prefix}.{part}.{key}' for key in layers.state_dict()]
            absent = [key for key in keys if key not in saved]
            if absent and absent != keys:
                raise InputError(
                    f'{name} has other context layers than the config: it lacks {absent[0]}. '
                    'Use the config that it was trained with.'
                )
            if absent and not addition.starts_as_identity:
                raise InputError(
                    f'{name} lacks {prefix}.{part}, which with residual=False would predict at '
                    'random. Train it, or lower num_stages to the stages that the file holds.'
                )
            if absent:
                print_log(f'{name} lacks {prefix}.{part}, which so changes nothing.', 'current')


def saved_dataset_meta(checkpoint: dict) -> dict:
    """Return what a checkpoint says of its training data. Older zoo files spell it another way."""
    meta = checkpoint.get('meta', {})
    if meta.get('CLASSES') and not meta.get('dataset_meta'):
        return dict(classes=meta['CLASSES'], palette=meta.get('PALETTE'))
    parts = meta.get('dataset_meta') or {}
    return parts[0] if isinstance(parts, list) else parts  # a ConcatDataset may keep each part's


def check_same_classes(trained: Sequence[str], given: Sequence[str], name: str) -> None:
    """Refuse data whose labels mean other things than the model's. Spelling does not count."""
    for label, names in enumerate(zip(trained, given, strict=False)):
        if len({re.sub(r'[\W_]', '', str(each).casefold()) for each in names}) > 1:
            raise InputError(
                f'Class {label} is {names[0]!r} in {name}, but {names[1]!r} in this data set. '
                "Give the data the model's classes, in their order. If only the names differ, set "
                'default_hooks.checkpoint.check_classes=False.'
            )
