"""Writing files without losing any."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from histnet_mm.errors import InputError


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that becomes ``path`` when the block ends without an error."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f'.{os.getpid()}.{path.name}')
    try:
        yield partial
        with open(partial, 'rb') as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sha256(path: str | Path) -> str:
    with open(path, 'rb') as file:
        return hashlib.file_digest(file, 'sha256').hexdigest()


def fresh_folder(folder: str | Path | None, default: str = '') -> Path:
    """Make a folder with nothing in it to overwrite: the one asked for, or a numbered default."""
    if folder is None:
        numbered = (Path(default if number == 1 else f'{default}-{number}') for number in count(1))
        folder = next(path for path in numbered if not path.exists())
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f'{folder} is not empty. Choose a new or empty folder.')
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def unique_stem(stem: str, taken: set[str]) -> str:
    """Number a name that is taken, also on file systems that ignore case, and take it."""
    numbered = (stem if number == 1 else f'{stem}-{number}' for number in count(1))
    free = next(name for name in numbered if name.casefold() not in taken)
    taken.add(free.casefold())
    return free
