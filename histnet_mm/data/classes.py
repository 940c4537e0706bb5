"""Class lists: one name a line, optionally followed by its colour."""

import re
from pathlib import Path
from typing import NamedTuple

from histnet_mm.data.text import name_key, read_lines
from histnet_mm.errors import InputError

Color = tuple[int, int, int]
_GAP = r'[\s,;]+'
_COLORED = re.compile(
    rf'(.+?)[\s,;:]+(?:#([0-9a-fA-F]{{6}})|"?\(?(\d+){_GAP}(\d+){_GAP}(\d+)\)?"?)[\s,;:]*'
)


class Classes(NamedTuple):
    names: list[str]
    colors: list[Color] | None = None


def read_classes(path: Path) -> Classes:
    """Read lines such as ``road``, ``road 128 64 128``, ``road,128,64,128`` or ``road #804080``."""
    names: list[str] = []
    colors: list[Color] = []
    for line in read_lines(path):
        if line.startswith('#'):
            continue
        match = _COLORED.fullmatch(line)
        name = (match[1] if match else line).strip('",; ')
        if not name:
            continue
        if name_key(name) in map(name_key, names):
            raise InputError(f'{path} lists {name!r} twice. Each class needs a name of its own.')
        names.append(name)
        if match:
            red, green, blue = bytes.fromhex(match[2]) if match[2] else map(int, match.groups()[2:])
            if max(red, green, blue) > 255 or (red, green, blue) in colors:
                raise InputError(f'{path}: {line!r} needs a colour of its own, in 0-255.')
            colors.append((red, green, blue))
        if len(colors) not in (0, len(names)):
            raise InputError(
                f'{path}: {line!r} breaks the pattern. Give all classes a colour or none.'
            )
    if not names:
        raise InputError(f'{path} lists no class.')
    return Classes(names, colors or None)
