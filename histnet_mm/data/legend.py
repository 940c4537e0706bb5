"""What the values and colours in a set's masks stand for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from histnet_mm.data.classes import (
    IGNORE,
    ClassList,
    Color,
    Entry,
    hex_color,
    is_ignored,
    parse_color,
)
from histnet_mm.data.prepared import VOID
from histnet_mm.data.text import name_key
from histnet_mm.errors import InputError

Void = int | Color | str
"""A value, a colour or a class's name that marks unlabelled pixels."""
UNLABELLED = ('void', 'unlabeled', 'unlabelled', 'ignore', 'ignored', 'undefined', 'unknown')
TWO_CLASSES = ClassList((Entry('background'), Entry('foreground')))


def parse_void(void: Void | Iterable[Void] | None) -> list[Void]:
    """Take one or several. Text becomes a value or a colour where it spells one."""
    is_color = isinstance(void, tuple) and [*map(type, void)] == [int] * 3
    items: list = (
        [] if void is None else [void] if is_color or isinstance(void, int | str) else [*void]
    )
    return [_parsed(item.strip()) if isinstance(item, str) else item for item in items]


def _parsed(text: str) -> Void:
    return int(text) if text.removeprefix('-').isdecimal() else parse_color(text) or text


class Legend:
    """Tables from values and colours to labels.

    Classes without stated values take 0, 1, 2 and so on, passing over void values. 255 is void,
    except that with two classes it is the foreground.

    Args:
        names: The classes of the set so far. This list's own are added to them.
    """

    def __init__(self, classes: ClassList, void: Sequence[Void], names: list[str]) -> None:
        self.source = classes.source
        self.values: dict[float, int] = {item: VOID for item in void if isinstance(item, int)}
        self.colors: dict[Color, int] = {item: VOID for item in void if isinstance(item, tuple)}
        self.last_if_shifted: tuple[int, str] | None = None
        """The last class's value and name, if a void value has moved it up."""
        void_names = {name_key(item) for item in void if isinstance(item, str)}
        for entry, value in self._numbered(classes.entries):
            is_void = value in self.values or entry.color in self.colors
            is_void |= is_ignored(entry.name) or name_key(entry.name) in void_names
            self.values[value] = label = VOID if is_void else _label(entry.name, names)
            if entry.color:
                self.colors[entry.color] = label
        self.has_colors = any(entry.color for entry in classes.entries)
        labels = [*dict.fromkeys(label for label in self.values.values() if label != VOID)]
        if len(labels) < 2:
            raise InputError(
                f'{self.source} leaves masks with fewer than 2 classes. List the background too.'
            )
        self.foreground: float | None = None
        """The value of the second of two classes, where 255 stands for it too."""
        is_counted = all(entry.value in (None, 0, 1) for entry in classes.entries)
        if len(labels) == 2 and VOID not in self.values and is_counted:
            self.foreground = next(v for v, label in self.values.items() if label == labels[1])
        self.values.setdefault(VOID, VOID if self.foreground is None else labels[1])
        for item in void:  # a grey is the same void as a value and as a colour
            if isinstance(item, int) and self.has_colors:
                self.colors.setdefault((item, item, item), VOID)
            elif isinstance(item, tuple) and len(set(item)) == 1:
                self.values.setdefault(item[0], VOID)

    def _numbered(self, entries: Sequence[Entry]) -> list[tuple[Entry, int]]:
        numbered, value = [], 0
        for entry in entries:
            if entry.value is not None or is_ignored(entry.name):  # LabelMe gives that one -1
                numbered.append((entry, -1 if entry.value is None else entry.value))
                continue
            while value in self.values and name_key(entry.name) not in UNLABELLED:
                value += 1
            numbered.append((entry, value))
            if value >= len(entries):
                self.last_if_shifted = value, entry.name
            value += 1
        return numbered


def _label(name: str, names: list[str]) -> int:
    keys = [name_key(known) for known in names]
    if name_key(name) in keys:
        return keys.index(name_key(name))
    if len(names) == VOID:
        raise InputError(f'Masks can have at most {VOID} classes, and {name!r} is one more.')
    names.append(name)
    return len(names) - 1


def class_file_for(census: Counter[Any]) -> str:
    """Show the colours or values that masks hold as a class file, to be filled in."""
    has_color = any(isinstance(code, tuple) and len(set(code)) > 1 for code in census)
    shares: Counter[Any] = Counter()
    for code, count in census.items():
        grey = code[0] if isinstance(code, tuple) else code
        if not has_color:
            shares[grey] += count
        elif isinstance(code, tuple) or code in range(256):
            shares[code if isinstance(code, tuple) else (int(code),) * 3] += count
    ranked = sorted(shares, key=lambda code: (-shares[code], code))
    lines = []
    for place, code in enumerate(ranked[:VOID] if has_color else sorted(ranked[:VOID]), start=1):
        name = IGNORE if code == VOID and len(ranked) > 2 else f'class_{code}'
        entry = f'class_{place} {hex_color(code)}' if has_color else f'{code:g}: {name}'
        lines.append(f'{entry}  # {100 * shares[code] / shares.total():.3g}% of the pixels')
    if len(ranked) > VOID:
        lines.append(f'# and {len(ranked) - VOID:,} rarer ones: are the masks anti-aliased?')
    return (
        f'These are the {"colours" if has_color else "values"} in the masks. Save the lines below '
        f'as a file, put in the names ({IGNORE} for unlabelled pixels), and pass it with '
        '--classes FILE.\n\n' + '\n'.join(lines)
    )
