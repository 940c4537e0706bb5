"""The model zoo: ``model-index.yml`` and its metafiles, and finding weights by any kind of name."""

from pathlib import Path
from typing import Any

import yaml

from histnet_mm.checkpoints.hub import download_from_hub
from histnet_mm.checkpoints.loading import check_hash
from histnet_mm.errors import InputError
from histnet_mm.paths import PACKAGE, shipped


def zoo_models() -> dict[str, dict[str, Any]]:
    """Return every metafile's model entries by name."""
    index = shipped('model-index.yml')
    metafiles = (index.parent / name for name in yaml.safe_load(index.read_bytes())['Import'])
    entries = (model for path in metafiles for model in yaml.safe_load(path.read_bytes())['Models'])
    return {model['Name']: model for model in entries}


def find_weights(source: str) -> str:
    """Turn a zoo name or ``hf://USER/REPO[@REVISION][/FILE]`` into a checked local file.

    Paths and URLs are returned as they are, for mmengine's loader.
    """
    if source.startswith('hf://'):
        path = download_from_hub(source)
    elif '://' in source or Path(source).suffix or Path(source).exists():
        return source
    else:
        shipped_weights = {n: m['Weights'] for n, m in zoo_models().items() if 'Weights' in m}
        if source not in shipped_weights:
            names = ', '.join(shipped_weights)
            raise InputError(
                f'{source}: no such file, and no weights ship for it. They do for {names}.'
            )
        path = PACKAGE.parent / shipped_weights[source]
    check_hash(path)
    return str(path)
