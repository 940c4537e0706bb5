"""Where shipped files, data sets and caches live."""

import os
from pathlib import Path

from histnet_mm.errors import InputError

PACKAGE = Path(__file__).resolve().parent


def shipped(name: str) -> Path:
    """Return ``configs``, ``tools`` or ``model-index.yml``, in a wheel or a checkout."""
    installed = PACKAGE / '.mim' / name
    return installed if installed.exists() else PACKAGE.parent / name


def config_path(name: str) -> str:
    """Return the path of a shipped config, given its file name with or without ``.py``.

    mmengine refuses ``histnet_mm::`` in ``_base_``, so a config outside this package inherits with
    ``_base_ = [__import__('histnet_mm').config_path('NAME')]``.
    """
    configs = {path.stem: path for path in shipped('configs').rglob('*.py')}
    stem = Path(name).name.removesuffix('.py')
    if stem not in configs:
        from difflib import get_close_matches

        closest = ', '.join(get_close_matches(stem, configs, cutoff=0.3)) or 'none'
        raise InputError(f'{name}: no such file or shipped config. Closest names: {closest}.')
    return str(configs[stem])


def find_config(config: str | Path) -> str:
    """Return a config file as it is, and a bare name as the shipped config of that name."""
    if Path(config).is_file():
        return str(config)
    if Path(config).name != str(config):
        raise InputError(f'{config}: no such config file.')
    return config_path(str(config))


def data_root() -> Path:
    """Return the folder that holds prepared data sets."""
    return Path(os.environ.get('HISTNET_DATA', 'data'))


def cache_root() -> Path:
    """Return the folder for what can be rebuilt: the mmcv wheel and downloaded weights."""
    return Path(os.environ.get('XDG_CACHE_HOME') or Path.home() / '.cache') / 'histnet_mm'
