"""Where shipped files, data sets and caches live."""

import os
from contextlib import suppress
from functools import cache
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
    """Return the folder for what can be rebuilt: compiled code, features, downloaded weights."""
    if chosen := os.environ.get('XDG_CACHE_HOME'):
        return Path(chosen).absolute() / 'histnet_mm'
    folder = Path(os.path.expanduser('~'), '.cache', 'histnet_mm')  # relative without a home
    return folder if folder.is_absolute() and is_writable(folder) else _private_folder()


def make_up_for_no_home() -> None:
    """Name a cache for a user whom the system does not know, or importing mmengine would raise."""
    if not (os.environ.get('XDG_CACHE_HOME') or os.path.isabs(os.path.expanduser('~'))):
        os.environ['XDG_CACHE_HOME'] = str(_private_folder())


def is_writable(folder: Path) -> bool:
    """Say whether files can be written in a folder, once it has been made."""
    existing = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return existing.is_dir() and os.access(existing, os.W_OK | os.X_OK)


@cache
def _private_folder() -> Path:
    """Return a temporary folder that no other user can have written to: we run code from it."""
    import tempfile

    if hasattr(os, 'getuid'):
        folder = Path(tempfile.gettempdir(), f'histnet_mm-{os.getuid()}')
        with suppress(OSError):
            folder.mkdir(mode=0o700, exist_ok=True)
            status = folder.lstat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:
                return folder
    return Path(tempfile.mkdtemp(prefix='histnet_mm-'))
