"""Read a class list in any of the forms in which tools and people write one."""

import csv
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from histnet_mm.data.classes import COLOR_PATTERN, ClassList, Entry, is_ignored, parse_color
from histnet_mm.data.faults import Fault
from histnet_mm.data.text import name_key, quoted, read_json, read_text, read_yaml, tidy
from histnet_mm.errors import InputError

_EDGES = '",; '
_NAME_THEN_COLOR = re.compile(
    rf'(.+?)[\s,;:=]+{COLOR_PATTERN}(?::[^:]*:[^:]*|[\s,;:]*)'
)  # CVAT's too
_COLOR_THEN_NAME = re.compile(rf'{COLOR_PATTERN}[\s,;:=]+(.+)')
_COLUMNS = dict(
    name='name|class|classname|classnames|label|labelname|title|category',
    value='id|index|value|pixelvalue|classid|labelid',
    color='color|colour|rgb|hex',
    red='r|red',
    green='g|green',
    blue='b|blue',
)


def read_classes(path: Path) -> ClassList:
    """Read lines, a table with a header, or the ``names`` or ``classes`` of YAML or JSON."""
    try:
        entries = _entries(path)
    except Fault as fault:  # nothing can be read without the list, so it is never skipped
        raise InputError(str(fault)) from fault
    _check(entries, path)
    return ClassList(tuple(entries), path)


def _entries(path: Path) -> list[Entry]:
    suffix = path.suffix.lower()
    if suffix in ('.yaml', '.yml', '.json'):
        return _from_document(read_json(path) if suffix == '.json' else read_yaml(path), path)
    lines = [re.sub(r'\s#\s.*', '', line).strip() for line in read_text(path).splitlines()]
    lines = [line for line in lines if tidy(line).strip(_EDGES) and not _is_comment(line)]
    return _from_table(lines, path) or _with_values([_from_line(line, path) for line in lines])


def _is_comment(line: str) -> bool:
    return line.startswith(('#', 'sep=')) and not _COLOR_THEN_NAME.fullmatch(line)


def _entry(path: Path, name: Any, color: Any = None, value: Any = None) -> Entry:
    if not isinstance(name, str | int) or not (name := tidy(str(name))):
        raise InputError(f'{path} has a class without a name. Name or remove it.')
    if color and not (parsed := parse_color(tidy(str(color)))):
        raise InputError(
            f'{path}: the colour of {name!r} is {quoted(color)}. Write R G B in 0-255.'
        )
    if value is not None and not re.fullmatch(r'-?\d{1,10}', value := _whole(value)):
        raise InputError(f'{path}: the value of {name!r} is {quoted(value)}. Write a whole number.')
    return Entry(name, parsed if color else None, None if value is None else int(value))


def _whole(cell: Any) -> str:
    """Spreadsheets write 200 as 200.0 or 2.00E+02."""
    with suppress(ValueError):
        if float(str(cell)).is_integer():
            return str(int(float(cell)))
    return tidy(str(cell))


def _from_line(line: str, path: Path) -> Entry:
    line = tidy(line)
    if match := _NAME_THEN_COLOR.fullmatch(line):
        return _entry(path, match[1].strip(_EDGES), match[2])
    if match := _COLOR_THEN_NAME.fullmatch(line):
        return _entry(path, match[2].strip(_EDGES), match[1])
    return _entry(path, line.removesuffix(':::').strip(_EDGES))


def _with_values(entries: list[Entry]) -> list[Entry]:
    """Take ``3: road``, ``road,3`` or ``3 road`` apart, if all lines are of that form."""
    value, name, mark = r'(?P<value>-?\d{1,10})', r'"?(?P<name>.+?)', r'\s*[:,;=]\s*'
    for pattern in (value + mark + name, f'{name}"?{mark}{value}', f'{value} {name}'):
        matches = [match for entry in entries if (match := re.fullmatch(pattern, entry.name))]
        if not matches or len(matches) < len(entries):
            continue
        values, names = [int(m['value']) for m in matches], [m['name'] for m in matches]
        # "10 euro" and "20 euro" are names. Only a count from 0 or 1 is taken for values.
        numbers = [value for value in values if value != 255]
        counts = any(numbers == [*range(first, first + len(numbers))] for first in (0, 1))
        if mark in pattern or (counts and len(set(names)) == len(names)):
            return [*map(Entry, names, (entry.color for entry in entries), values)]
    return entries


def _from_table(lines: list[str], path: Path) -> list[Entry]:
    """Return nothing unless a header, below any title, names the columns."""
    is_table = path.suffix.lower() in ('.csv', '.tsv')
    for start, line in enumerate(lines[:10]):
        for delimiter in ',;\t|':
            header = [_column(cell) for cell in line.split(delimiter)]
            alone = is_table and header == ['name'] and not start
            if 'name' in header and (alone or len(set(header) - {None}) > 1):
                body = (f'{row}\n' for row in lines[start + 1 :])
                rows = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
                return [
                    _from_row(header, row, path) for row in rows if [*map(_column, row)] != header
                ]
    if is_table and lines and all(map(_column, re.split('[,;\t|]', lines[0]))):
        raise InputError(f'{path} has no column called name or class. Add one.')
    return []


def _column(title: str) -> str | None:
    word = re.sub(r'[\W_]', '', name_key(title))
    return next((key for key, titles in _COLUMNS.items() if re.fullmatch(titles, word)), None)


def _from_row(header: list[str | None], row: list[str], path: Path) -> Entry:
    cells = dict(zip(header, row + [''] * len(header), strict=False))
    channels = ' '.join(
        _whole(cells.get(channel, '')) for channel in ('red', 'green', 'blue')
    ).strip()
    return _entry(path, cells['name'], channels or cells.get('color'), cells.get('value'))


def _from_document(document: Any, path: Path) -> list[Entry]:
    """Read Ultralytics' ``names``, Supervisely's ``classes``, or ``categories``."""
    listed = document
    if isinstance(document, dict):
        keys = [key for key in ('names', 'classes', 'categories', 'labels') if key in document]
        listed = document[keys[0]] if keys else document
    if isinstance(listed, dict) and all(key.strip().isdecimal() for key in listed):
        return [_entry(path, listed[key], value=key) for key in sorted(listed, key=int)]
    if isinstance(listed, dict) and (listed is not document or path.suffix.lower() == '.json'):
        return [
            _entry(path, name, value=code) if str(code).isdecimal() else _entry(path, name, code)
            for name, code in listed.items()
        ]
    entries = []
    for item in listed if isinstance(listed, list) else ():
        fields = (
            {_column(k): v for k, v in item.items()} if isinstance(item, dict) else {'name': item}
        )
        entries.append(_entry(path, *map(fields.get, ('name', 'color', 'value'))))
    return entries


def _check(entries: list[Entry], path: Path) -> None:
    """A name may come twice only with two colours or values, which then make one class."""
    if not entries:
        raise InputError(f'{path} lists no class.')
    named = [entry for entry in entries if not is_ignored(entry.name)]
    if len({entry.color is None for entry in named}) > 1:
        name = next(entry.name for entry in named if entry.color is None)
        raise InputError(f'{path}: {name!r} has no colour. Give all classes a colour or none.')
    owners: dict[object, Entry] = {}
    for entry in entries:
        code = entry.color or (name_key(entry.name) if entry.value is None else entry.value)
        if (first := owners.setdefault(code, entry)) is entry:
            continue
        if name_key(first.name) == name_key(entry.name):
            raise InputError(f'{path} lists {entry.name!r} twice. Remove or rename one.')
        raise InputError(
            f'{path} gives {first.name!r} and {entry.name!r} the same '
            f'{"colour" if entry.color else "value"}. Each needs one of its own.'
        )
