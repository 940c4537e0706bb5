"""The report's tables.

Shapes: K classes.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from histnet_mm.visualization.report.markup import Html, joined, side_by_side, tag
from histnet_mm.visualization.report.style import ACCENT, WORSE

MOST_IN_MATRIX = 80
MATRIX_WIDTH = 900
MOST_CONFUSIONS = 8


def name(text: str, color: Sequence[int] | None = None) -> Html:
    """A class's name, cut short if it is long, after its colour."""
    label = tag('bdi', text, class_='name', title=text)
    if color is None:
        return label
    return tag('span', tag('i', class_='swatch', style=f'background:{css_color(color)}'), label)


def css_color(color: Sequence[int]) -> str:
    return '#' + ''.join(f'{int(channel):02x}' for channel in color[:3])


def number(value: float, decimals: int = 1) -> str:
    return '\N{EN DASH}' if math.isnan(value) else f'{value:,.{decimals}f}'


def change(value: float, decimals: int = 1, element: str = 'span') -> Html:
    """A signed difference, coloured by its direction."""
    rounded = round(value, decimals)
    if math.isnan(value) or not rounded:
        return tag(element, number(abs(rounded), decimals))
    return tag(element, f'{value:+,.{decimals}f}', class_='better' if value > 0 else 'worse')


def bar(percent: float) -> Html:
    share = 0 if math.isnan(percent) else percent
    return joined(tag('i', class_='bar', style=f'--share:{share:.1f}%'), tag('b', number(percent)))


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return percentages, which are NaN where the whole is empty."""
    return 100 * part / np.where(whole > 0, whole, np.nan)


def table(columns: Mapping[str, Sequence[str]], left: int = 1) -> Html:
    """Lay out columns under their headings. The first ``left`` hold words, the others numbers."""

    def row(kind: str, cells: Sequence[str]) -> Html:
        sides = ['left' if place < left else None for place in range(len(cells))]
        return tag('tr', *(tag(kind, c, class_=side) for c, side in zip(cells, sides, strict=True)))

    body = (row('td', cells) for cells in zip(*columns.values(), strict=True))
    content = tag('thead', row('th', [*columns])), tag('tbody', *body)
    return tag('div', tag('table', *content, class_='list'), class_='scroll')


def ranked(scores: np.ndarray, columns: Mapping[str, Sequence[str]]) -> Html:
    """A table with the highest score first. The rows whose score is NaN come last."""
    order = np.argsort(-scores, kind='stable')
    return table({title: [cells[row] for row in order] for title, cells in columns.items()})


def cards(figures: Mapping[str, str]) -> Html:
    """Large figures under their names. A figure may be a ``b`` element already."""
    values = (text if isinstance(text, Html) else tag('b', text) for text in figures.values())
    pairs = zip(figures, values, strict=True)
    return tag('div', *(tag('div', *pair, class_='card') for pair in pairs), class_='cards')


def confusion(counts: np.ndarray, classes: Sequence[str], unit: str) -> Html:
    """Show counts (K, K) of true by predicted class, beside a list of the commonest mistakes."""
    sizes = counts.sum(0) + counts.sum(1)
    shown = np.sort(np.argsort(-sizes, kind='stable')[: min(MOST_IN_MATRIX, (sizes > 0).sum())])
    shares = np.nan_to_num(ratio(counts, counts.sum(1, keepdims=True)))
    side = min(56 if len(shown) <= 9 else 26, MATRIX_WIDTH // max(1, len(shown)))

    def cell(true: int, predicted: int) -> Html:
        count, share = counts[true, predicted], shares[true, predicted]
        if not count:
            return tag('td')
        strength = 0.04 + 0.96 * (share / 100) ** 0.75
        return tag(
            'td',
            f'{share:.0f}' if side >= 20 and share >= 0.5 else None,
            class_='dark' if strength > 0.65 else None,
            style=f'background:{ACCENT if true == predicted else WORSE}{round(255 * strength):02x}',
            title=f'{classes[true]} as {classes[predicted]}: {share:.1f}%, {count:,.0f} {unit}',
        )

    heads = [tag('th', name(classes[label])) for label in shown]
    rows = (
        tag('tr', head, *(cell(true, predicted) for predicted in shown))
        for true, head in zip(shown, heads, strict=True)
    )
    content = tag('thead', tag('tr', tag('th'), *heads)), tag('tbody', *rows)
    matrix = tag('table', *content, class_='matrix', style=f'--cell:{side}px')
    is_cut = (sizes > 0).sum() > len(shown)
    note = tag('p', f'These are the {len(shown)} commonest.', class_='note') if is_cut else None
    return side_by_side(
        tag('div', matrix, note, class_='scroll'), _mistakes(counts, shares, classes, unit)
    )


def _mistakes(
    counts: np.ndarray, shares: np.ndarray, classes: Sequence[str], unit: str
) -> Html | None:
    wrong = counts - np.diag(counts.diagonal())
    largest = np.argsort(-wrong, axis=None, kind='stable')[:MOST_CONFUSIONS]
    pairs = [divmod(place, len(wrong)) for place in largest if wrong.flat[place]]
    columns: dict[str, list] = {
        'truth': [name(classes[true]) for true, _ in pairs],
        'taken for': [name(classes[predicted]) for _, predicted in pairs],
        unit: [number(counts[pair], 0) for pair in pairs],
        '% of its row': [number(shares[pair]) for pair in pairs],
    }
    return tag('div', tag('h3', 'The commonest mistakes'), table(columns, 2)) if pairs else None
