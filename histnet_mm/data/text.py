"""Text files as people save them."""

import json
import unicodedata
from pathlib import Path
from typing import Any

from histnet_mm.errors import InputError

MAX_TEXT_BYTES = 2 << 30


def read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f'{path}: no such file.')
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f'{path} is over {MAX_TEXT_BYTES >> 30} GiB. Split it.')
    return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        text = read_bytes(path).decode('utf-8-sig')
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8 at byte {error.start}. Save it as UTF-8.') from error
    if '\0' in text:
        raise InputError(f'{path} is not UTF-8 text. Save it as UTF-8.')
    return text


def read_lines(path: Path) -> list[str]:
    """Return the lines that are not blank, tidied."""
    return [line for line in map(tidy, read_text(path).splitlines()) if line]


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f'{path} is not valid UTF-8 JSON ({error}). Export it again.') from error


def tidy(text: str) -> str:
    """Compose accents, drop invisible marks, and leave single spaces between words."""
    visible = text.translate(dict.fromkeys(map(ord, '\ufeff\u200b\u00ad\x1a')))
    return ' '.join(unicodedata.normalize('NFC', visible).split())


def name_key(name: str) -> str:
    """Return what two spellings of one class or file name have in common."""
    return tidy(name).casefold()
