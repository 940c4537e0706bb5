"""Build HTML in which every plain string is text, whoever wrote it."""

import base64
from html import escape

EMPTY_ELEMENTS = ('img', 'meta')


class Html(str):
    """Markup that is safe to insert as it is."""


def joined(*parts: str | None) -> Html:
    return Html(''.join(part if isinstance(part, Html) else escape(part or '') for part in parts))


def tag(name: str, /, *children: str | None, **attributes: object) -> Html:
    """Return an element. ``class_`` and ``http_equiv`` become ``class`` and ``http-equiv``."""
    written = ''.join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = '' if name in EMPTY_ELEMENTS else f'</{name}>'
    return Html(f'<{name}{written}>{joined(*children)}{end}')


def section(title: str, explanation: str, *content: str | None) -> Html:
    return tag('section', tag('h2', title), tag('p', explanation, class_='note'), *content)


def side_by_side(*content: str | None) -> Html:
    return tag('div', *content, class_='columns')


def data_url(content: bytes, media_type: str) -> str:
    return f'data:{media_type};base64,{base64.b64encode(content).decode()}'


def counted(count: float, noun: str, plural: str = '') -> str:
    return f'{count:,.0f} {noun if count == 1 else plural or f"{noun}s"}'
