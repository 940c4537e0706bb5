"""Unpack archives safely, and find things in what was unpacked."""

import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from gzip import BadGzipFile
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from histnet_mm.errors import InputError
from histnet_mm.files import unique_stem

LABEL_SUFFIXES = ('.json', '.txt', '.csv', '.tsv', '.xml', '.yaml', '.yml')
MAX_BYTES = 64 << 30
MAX_MEMBERS = 1_000_000
Member = TypeVar('Member', zipfile.ZipInfo, tarfile.TarInfo)


def unpack(sources: Sequence[Path], scratch: Path, apart: bool = False) -> list[Path]:
    """Unpack all archives into ``scratch``, and return the roots of what was given.

    Args:
        apart: Give each archive a folder of its own name, so that none overwrites another's files.
    """
    roots = []
    taken: set[str] = set()
    for source in dict.fromkeys(sources):
        if not source.exists():
            raise InputError(f'{source}: no such file or folder.')
        if source.is_dir() or source.suffix.lower() in LABEL_SUFFIXES:
            roots.append(source)
            continue
        folder = scratch / (unique_stem(source.stem, taken) + source.suffix) if apart else scratch
        try:
            _extract(source, folder)
        except tarfile.FilterError as error:
            name = error.tarinfo.name
            raise InputError(f'{source} has {name!r}, which leads out of the archive.') from error
        except (PermissionError, FileExistsError, IsADirectoryError, NotADirectoryError) as error:
            raise InputError(f'{source} cannot be unpacked: {error.strerror}.') from error
        except (NotImplementedError, RuntimeError) as error:
            raise InputError(
                f'{source} is encrypted or packed in an unusual way. Unpack it and give the folder.'
            ) from error
        except (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, BadGzipFile) as error:
            raise InputError(
                f'{source} is no zip or tar archive, or a damaged one. Fetch it again, or unpack '
                'it and give the folder.'
            ) from error
        roots.append(folder)
    return [*dict.fromkeys(roots)]


def _extract(source: Path, folder: Path) -> None:
    # zipfile strips '..' and roots from names; tarfile's data filter refuses them, and links out.
    if source.suffix.lower() == '.zip':
        with zipfile.ZipFile(source) as archive:
            members = list(_bounded(archive.infolist(), source))
            for member in members:  # PowerShell writes backslashes
                member.filename = member.filename.replace('\\', '/')
            folder.mkdir(parents=True, exist_ok=True)
            archive.extractall(folder, tqdm(members, source.name, unit='file', leave=False))
    else:
        with tarfile.open(source) as tar:
            entries = tqdm(_bounded(tar, source), source.name, unit='file', leave=False)
            folder.mkdir(parents=True, exist_ok=True)
            tar.extractall(folder, entries, filter='data')


def _bounded(members: Iterable[Member], source: Path) -> Iterator[Member]:
    total = 0
    for count, member in enumerate(members, start=1):
        total += member.file_size if isinstance(member, zipfile.ZipInfo) else member.size
        if total > MAX_BYTES or count > MAX_MEMBERS:
            raise InputError(
                f'{source} unpacks to over {MAX_BYTES >> 30} GiB or {MAX_MEMBERS:,} files. '
                'If you trust it, unpack it yourself and give the folder.'
            )
        yield member


def locate_all(roots: Sequence[Path], pattern: str) -> list[Path]:
    """Return what matches ``pattern`` among the roots and up to three folders below them."""
    found = [root for root in roots if root.absolute().match(pattern)]
    for depth in range(4):
        found += [path for root in roots for path in sorted(root.glob('*/' * depth + pattern))]
    return [path for path in found if '__MACOSX' not in path.parts and path.name[:2] != '._']


def locate(roots: Sequence[Path], pattern: str) -> Path:
    found = locate_all(roots, pattern)
    if not found:
        raise InputError(
            f'No {pattern} in what was given. Is it the right data set, and all of it?'
        )
    return found[0]
