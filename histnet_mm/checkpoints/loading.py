"""Read checkpoints without running anything in them, and check that they fit a model."""

import hashlib
import pickle
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import torch
from mmengine.logging import HistoryBuffer, print_log
from mmengine.runner import CheckpointLoader
from torch import nn

from histnet_mm.errors import InputError
from histnet_mm.files import sha256
from histnet_mm.models.freezing import additions
from histnet_mm.paths import cache_root

FORMAT = 1


def _history_statistic(owner: object, name: str) -> object:
    """Stand in for ``getattr``, which mmengine's log history pickles to name its methods."""
    if owner is not HistoryBuffer or name not in ('min', 'max', 'mean', 'current'):
        raise pickle.UnpicklingError(f'the file asks for the attribute {name!r} of {owner!r}')
    return getattr(HistoryBuffer, name)


def _host_globals() -> list:
    """List what the hosts put in a checkpoint besides tensors, under numpy 1 and 2 names."""
    allowed: list = [HistoryBuffer, (_history_statistic, 'builtins.getattr'), np.ndarray, np.dtype]
    allowed += {type(np.dtype(code)) for code in '?bhilqBHILQefdU'}
    for function in (np.ndarray(0).__reduce__()[0], np.float64().__reduce__()[0]):
        name = function.__name__  # type: ignore[union-attr]
        allowed += [(function, f'numpy.{core}.multiarray.{name}') for core in ('core', '_core')]
    # safe_globals removes its entries on exit, even those that the user had added before.
    return [entry for entry in allowed if entry not in torch.serialization.get_safe_globals()]


@CheckpointLoader.register_scheme('', force=True)
def load_from_local(filename: str, map_location: Any = 'cpu') -> dict:
    """Load our checkpoints, the hosts' and model zoos', with torch's safe unpickler."""
    path = Path(filename).expanduser()
    if not path.is_file():
        raise InputError(f'{filename}: no such checkpoint.')
    try:
        with torch.serialization.safe_globals(_host_globals()):
            checkpoint = torch.load(path, map_location, weights_only=True)
    except Exception as error:  # a damaged file can make the unpickler raise nearly anything
        refused = re.search(r'GLOBAL \S+', str(error))
        cause = f'it holds code ({refused[0]})' if refused else 'it is truncated or no checkpoint'
        raise InputError(f'{filename} cannot be loaded: {cause}. Get it again.') from error
    if not isinstance(checkpoint, dict):
        raise InputError(f'{filename} holds no state dict.')
    ours = checkpoint.get('meta', {}).get('histnet_mm', {})
    if ours.get('format', FORMAT) > FORMAT:
        raise InputError(f'{filename} was written by a later histnet_mm. Upgrade to load it.')
    if ours.get('published'):  # any other name that ends like a hash may be just a date
        check_hash(path)
    return checkpoint


@CheckpointLoader.register_scheme(('http://', 'https://'), force=True)
def load_from_http(filename: str, map_location: Any = 'cpu') -> dict:
    return load_from_local(str(download(filename)), map_location)


def read_checkpoint(source: str) -> dict:
    """Load from any source that mmengine knows, onto the CPU and without a log line."""
    return CheckpointLoader._get_checkpoint_loader(source)(source, 'cpu')


def download(url: str) -> Path:
    """Fetch a file once, and keep it only if it matches the hash in its name."""
    folder = cache_root() / 'weights' / hashlib.sha256(url.encode()).hexdigest()[:16]
    path = folder / Path(urlsplit(url).path).name
    if not path.is_file():
        folder.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(url, str(path), hash_prefix=_named_hash(path))
        except (OSError, RuntimeError) as error:
            raise InputError(f'{url} could not be downloaded: {error}') from error
    return path


def _named_hash(path: Path) -> str | None:
    match = re.search(r'-([0-9a-f]{8})\.pth$', path.name)
    return match[1] if match else None


def check_hash(path: Path) -> None:
    expected = _named_hash(path)
    if expected and not sha256(path).startswith(expected):
        raise InputError(f'{path} does not match the hash in its name. Get it again.')


def saved_weights(checkpoint: dict) -> dict:
    """Return the state dict, whether it was saved bare, inside a checkpoint or from under DDP."""
    weights = checkpoint.get('state_dict', checkpoint)
    return {key.removeprefix('module.'): value for key, value in weights.items()}


def check_fit(model: nn.Module, checkpoint: dict, name: str, within: str = '') -> None:
    """Refuse a checkpoint of another model, which the hosts would load with a mere warning.

    Only HistNet's additions may be missing, and only an auxiliary head may be left over.
    ``within`` limits the check to the keys with that prefix.
    """
    saved = saved_weights(checkpoint)
    wanted = model.state_dict()
    absent = wanted.keys() - saved.keys()
    added = tuple(f'{prefix}.' for prefix in additions(model))
    optional = ('auxiliary_head.', 'data_preprocessor.')
    faults = {
        'lacks': [key for key in absent if not key.startswith(added + optional)],
        'has no place for': [key for key in saved.keys() - wanted if not key.startswith(optional)],
        'has another shape for': [
            key for key in wanted.keys() - absent if wanted[key].shape != saved[key].shape
        ],
    }
    for fault, keys in faults.items():
        keys = sorted(
            k
            for k in keys
            if k.startswith(within) and not k.endswith(('num_batches_tracked', 'input_affine'))
        )
        if keys:
            raise InputError(
                f'{name} belongs to another model: one side {fault} {keys[0]}, and so for '
                f'{len(keys)} tensors in all. Use the config that it was trained with.'
            )
    if any(key.startswith(added) for key in absent):
        print_log(f'{name} lacks some context layers; they start untrained.', 'current')
