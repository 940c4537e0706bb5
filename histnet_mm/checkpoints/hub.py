"""Weights from the Hugging Face hub, and its safetensors format.

Importing this lets mmengine load ``hf://USER/REPO[@REVISION][/FILE]`` and ``FILE.safetensors``.
"""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mmengine.runner import CheckpointLoader

from histnet_mm.errors import InputError

ADDRESS = re.compile(
    r'hf://(?P<repository>[^/@]+/[^/@]+)(@(?P<revision>refs/pr/\d+|[^/]+))?(/(?P<name>.*))?'
)
SUFFIXES = ('.pth', '.safetensors')  # in order of preference: only the first holds class names


@CheckpointLoader.register_scheme('hf://', force=True)
def load_from_hub(source: str, map_location: Any = 'cpu') -> dict:
    path = str(download_from_hub(source))
    return CheckpointLoader._get_checkpoint_loader(path)(path, map_location)


@CheckpointLoader.register_scheme(r'(?!.*://).*\.safetensors$', force=True)
def load_from_safetensors(filename: str, map_location: Any = 'cpu') -> dict:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    path = Path(filename).expanduser()
    if not path.is_file():
        raise InputError(f'{filename}: no such checkpoint.')
    try:
        return dict(state_dict=load_file(path, device=str(map_location or 'cpu')))
    except SafetensorError as error:
        raise InputError(
            f'{filename} cannot be loaded: it is truncated or no checkpoint. Get it again.'
        ) from error


def download_from_hub(source: str) -> Path:
    """Return a local copy of a hub file. Offline, that is the copy from an earlier download."""
    from huggingface_hub import errors, hf_hub_download

    address = ADDRESS.fullmatch(source)
    if address is None:
        raise InputError(f'{source} is no hub address. Write hf://USER/REPO[@REVISION][/FILE].')
    repository = address['repository']
    revision = address['revision'] and unquote(address['revision'])
    try:
        name = address['name'] or _only_checkpoint(source, _list_files(repository, revision))
        return Path(hf_hub_download(repository, name, revision=revision))
    except errors.LocalEntryNotFoundError as error:
        raise InputError(
            f'{source} has not been downloaded before, and the hub cannot be reached. Connect '
            '(and unset HF_HUB_OFFLINE), or fetch the file elsewhere and give its path.'
        ) from error
    except (errors.HTTPError, errors.HFValidationError) as error:
        raise InputError(
            f'{source} could not be downloaded ({type(error).__name__}). Check the repository, '
            'revision and file name; for a private repository, run: hf auth login'
        ) from error


def _list_files(repository: str, revision: str | None) -> list[str]:
    """List a repository's files or, if the hub does not answer, those already downloaded."""
    from huggingface_hub import errors, list_repo_files, snapshot_download

    try:
        return list_repo_files(repository, revision=revision)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
        raise
    except (errors.HTTPError, OSError):
        folder = snapshot_download(
            repository, revision=revision, local_files_only=True, allow_patterns=[]
        )
    names = [path.relative_to(folder).as_posix() for path in Path(folder).rglob('*')]
    if not any(name.endswith(SUFFIXES) for name in names):
        raise errors.LocalEntryNotFoundError(repository)
    return names


def _only_checkpoint(source: str, names: list[str]) -> str:
    by_suffix = (sorted(name for name in names if name.endswith(suffix)) for suffix in SUFFIXES)
    candidates = next(filter(None, by_suffix), [])
    if len(candidates) == 1:
        return candidates[0]
    found = ', '.join(candidates) or 'no .pth or .safetensors file'
    raise InputError(f'{source} holds {found}. Name one checkpoint: {source.rstrip("/")}/FILE.')
