"""Read checkpoints without running anything in them."""

import hashlib
import pickle
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader
from mmengine.runner import checkpoint as hosts

from histnet_mm.errors import InputError
from histnet_mm.files import replacing, sha256
from histnet_mm.paths import cache_root

FORMAT = 1
ZOOS = {
    'open-mmlab://': hosts.get_external_models,
    'openmmlab://': hosts.get_external_models,
    'torchvision://': hosts.get_torchvision_models,
    'modelzoo://': hosts.get_torchvision_models,
    'mmcls://': hosts.get_mmcls_models,
}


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


@CheckpointLoader.register_scheme(tuple(ZOOS), force=True)
def load_from_a_hosts_zoo(name: str, map_location: Any = 'cpu') -> dict:
    """mmengine's loaders for these names unpickle by themselves, past the two above."""
    scheme, _, model = name.partition('://')
    sources = ZOOS[f'{scheme}://']()
    model = hosts.get_deprecated_model_names().get(model, model) if 'mmlab' in scheme else model
    if model not in sources:
        raise InputError(f'{name}: that zoo has no such model. Give a file or a URL.')
    source = sources[model]
    if '://' not in source:
        source = str(Path(hosts._get_mmengine_home(), source))
    checkpoint = CheckpointLoader._get_checkpoint_loader(source)(source, map_location)
    return hosts._process_mmcls_checkpoint(checkpoint) if scheme == 'mmcls' else checkpoint


def read_checkpoint(source: str) -> dict:
    """Load from any source that mmengine knows, onto the CPU and without a log line."""
    return CheckpointLoader._get_checkpoint_loader(source)(source, 'cpu')


def download(url: str) -> Path:
    """Fetch a file once, and keep it only if it matches the hash in its name."""
    folder = cache_root() / 'weights' / hashlib.sha256(url.encode()).hexdigest()[:16]
    path = folder / Path(urlsplit(url).path).name
    if not path.is_file():
        with replacing(path) as partial:
            try:
                torch.hub.download_url_to_file(url, str(partial), hash_prefix=_named_hash(path))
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
