"""Text, JSON, XML and YAML files as people save them."""

import json
import math
import unicodedata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from histnet_mm.data.faults import Fault

MAX_TEXT_BYTES = 2 << 30
_TWICE = 'repeated key'
_INVISIBLE = dict.fromkeys(map(ord, '\ufeff\u200b\u00ad\x1a\0'))


def _unreadable(detail: str) -> Fault:
    return Fault('Files in another encoding', detail, 'Save such files as UTF-8.')


def _malformed(detail: str) -> Fault:
    return Fault('Malformed files', detail, 'Correct such files, or export them again.')


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            detail = f'{path} is over {MAX_TEXT_BYTES >> 30} GiB'
            raise Fault('Files that are too large', detail, 'Split such files.')
        return path.read_bytes()
    except OSError as error:
        detail = f'{path} cannot be opened: {error.strerror}'
        raise Fault('Files that cannot be opened', detail, 'Check the path.') from error


def read_text(path: Path) -> str:
    try:
        text = read_bytes(path).decode('utf-8-sig')
    except UnicodeDecodeError as error:
        raise _unreadable(f'{path} is not UTF-8 at byte {error.start}') from error
    if '\0' in text:
        raise _unreadable(f'{path} is not UTF-8 text')
    return text


def read_lines(path: Path) -> list[str]:
    """Return the lines that are not blank, tidied."""
    return [line for line in map(tidy, read_text(path).splitlines()) if line]


def read_json(path: Path) -> Any:
    content = read_bytes(path)
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        place = f'line {error.lineno}, column {error.colno}'
        raise _malformed(f'{path} is not valid JSON at {place}') from error
    except (ValueError, RecursionError) as error:
        raise _unreadable(f'{path} is not JSON in UTF-8') from error


class _TextLoader(yaml.BaseLoader):
    """Keep every value as text, or a class called ``no`` or ``007`` would become False or 7."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(context=_TWICE, problem_mark=node.start_mark)
        return mapping


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_bytes(path), _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, 'problem_mark', None)
        place = f'at line {mark.line + 1}' if mark else 'in UTF-8'
        cause = ': it has a key twice' if getattr(error, 'context', None) == _TWICE else ''
        raise _malformed(f'{path} is not valid YAML {place}{cause}') from error


def read_xml(path: Path) -> ElementTree.Element:
    """Return the root, with tags in lower case and without namespaces, and text tidied."""
    content = read_bytes(path).lstrip()
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        line = f' at line {error.position[0]}' if isinstance(error, ElementTree.ParseError) else ''
        raise _malformed(f'{path} is not well-formed XML{line}') from error
    for element in root.iter():
        element.tag, element.text = element.tag.rpartition('}')[2].lower(), tidy(element.text or '')
    return root


def tidy(text: str) -> str:
    """Compose accents, drop invisible marks, and leave single spaces between words."""
    return ' '.join(unicodedata.normalize('NFC', text.translate(_INVISIBLE)).split())


def name_key(name: str) -> str:
    """Return what two spellings of one class or file name have in common."""
    return tidy(name).casefold()


def quoted(value: Any) -> str:
    """Show a value as its file spells it, cut to a readable length."""
    text = 'missing' if value is None else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 100 else f'{text[:97]}...'


def number(value: Any, what: str, source: object) -> float:
    """Read a finite number from JSON or from text."""
    try:
        if math.isfinite(result := float(value)):
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    detail = f'{source}: {what} is {quoted(value)}'
    raise Fault('Values that are not numbers', detail, 'Write a plain number, such as 12.5.')


def flag(value: Any, what: str, source: object) -> bool:
    word = '' if value is None else name_key(str(value))
    if word not in ('', '0', '0.0', 'false', 'no', 'unspecified', '1', '1.0', 'true', 'yes'):
        raise Fault('Unclear flags', f'{source}: {what} is {quoted(value)}', 'Write 0 or 1.')
    return word in ('1', '1.0', 'true', 'yes')


def stated_size(width: Any, height: Any, source: object) -> tuple[int, int] | None:
    """Return the image size that a label file states. Some tools leave it out or write zeros."""
    size = round(number(width or 0, 'width', source)), round(number(height or 0, 'height', source))
    return size if all(size) else None


def counted(count: int, noun: str, plural: str = '') -> str:
    return f'{count:,} {noun if count == 1 else plural or noun + "s"}'
