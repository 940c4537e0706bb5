"""Writing files without losing any."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock

from histnet_mm.errors import InputError, plain_failures


@contextmanager
def staging(target: str | Path) -> Iterator[Path]:
    """Yield a hidden folder beside ``target`` to write in. It is deleted when the block ends.

    Its owner holds a lock inside it, so the next writer can tell that a folder was left by a
    killed process, and removes it.
    """
    target = Path(target)
    with plain_failures(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        remove_abandoned(target.parent)
        prefix = f'.{target.name[:64]}.partial-'
        with (
            tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as folder,
            FileLock(Path(folder, 'lock')),
        ):
            content = Path(folder, 'content')
            content.mkdir(parents=True)
            yield content


def remove_abandoned(parent: Path) -> None:
    """Delete the staging folders in ``parent`` whose writers have died."""
    for folder in parent.glob('.*.partial-????????/'):
        with suppress(OSError):  # its lock is held, or it is another user's
            # A folder that has only just been made may not have its lock yet.
            if (folder / 'content').exists() or time.time() - folder.stat().st_mtime > 60:
                with FileLock(folder / 'lock', blocking=False):
                    pass
                shutil.rmtree(folder)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that becomes ``path`` when the block ends without an error."""
    with staging(path) as folder:
        partial = folder / Path(path).name
        yield partial
        with open(partial, 'r+b') as file:  # Windows syncs only a file that is open for writing
            os.fsync(file.fileno())
        partial.replace(path)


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
