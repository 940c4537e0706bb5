"""Class lists: names in order, each perhaps with the colour or value that masks give it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from histnet_mm.data.text import name_key

Color = tuple[int, int, int]
IGNORE = '__ignore__'
_GAP = r'[\s,;]+'
COLOR_PATTERN = rf'"?(#[0-9a-fA-F]{{6}}|[(\[]?\d+{_GAP}\d+{_GAP}\d+[)\]]?)"?'


class Entry(NamedTuple):
    name: str
    color: Color | None = None
    value: int | None = None


@dataclass(frozen=True)
class ClassList:
    entries: tuple[Entry, ...]
    source: Path | str | None = None

    @cached_property
    def objects(self) -> list[str]:
        """The names that an object can have."""
        names = (entry.name for entry in self.entries)
        return [*dict.fromkeys(n for n in names if not is_background(n) and not is_ignored(n))]


def is_background(name: str) -> bool:
    return name_key(name).strip('_') == 'background'


def is_ignored(name: str) -> bool:
    return name_key(name) == IGNORE


def parse_color(text: str) -> Color | None:
    """Read ``#804080`` or three numbers from 0 to 255."""
    if not re.fullmatch(COLOR_PATTERN, text):
        return None
    text = text.strip('"')
    red, green, blue = (
        bytes.fromhex(text[1:]) if '#' in text else map(int, re.findall(r'\d+', text))
    )
    return (red, green, blue) if max(red, green, blue) < 256 else None


def hex_color(color: Color) -> str:
    return f'#{bytes(color).hex().upper()}'
