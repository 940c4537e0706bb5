"""The report's frame, and its place for the gain over a control."""

from collections.abc import Mapping, Sequence

from histnet_mm.visualization.report import tables
from histnet_mm.visualization.report.markup import Html, joined, section, tag
from histnet_mm.visualization.report.style import STYLE

GAIN_MARK = Html('<!-- gain -->')
"""It stands on both sides of the gain. No name can forge it, since every ``<`` is escaped."""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page(
    title: str,
    summary: str,
    warning: str | None,
    headline: Mapping[str, str],
    sections: Sequence[Html | None],
    facts: Mapping[str, str],
) -> str:
    head = tag(
        'head',
        tag('meta', charset='utf-8'),
        tag('meta', name='viewport', content='width=device-width, initial-scale=1'),
        tag('meta', http_equiv='Content-Security-Policy', content=POLICY),
        tag('title', title),
        tag('style', Html(STYLE)),
    )
    header = tag(
        'header',
        tag('h1', title),
        tag('p', summary),
        warning and tag('p', warning, class_='warning'),
        tables.cards(headline),
    )
    entries = (joined(tag('dt', name), tag('dd', value)) for name, value in facts.items())
    about = section('About this test', '', tag('dl', *entries))
    body = tag('body', tag('main', header, GAIN_MARK, GAIN_MARK, *sections, about))
    return f'<!doctype html>\n{tag("html", head, body, lang="en")}\n'


def with_gains(html: str, gains: Mapping[str, Sequence[float]]) -> str:
    """Fill a page's place for the gain, given each score's model, control, low and high."""
    models, controls, lows, highs = zip(*gains.values(), strict=True)
    columns: dict[str, list] = {
        'score': [*gains],
        'verdict': [_verdict(low, high) for low, high in zip(lows, highs, strict=True)],
        'this model': [tables.number(score, 2) for score in models],
        'control': [tables.number(score, 2) for score in controls],
        'gain': [tables.change(a - b, 2, 'b') for a, b in zip(models, controls, strict=True)],
        '95% interval': [f'{a:+.2f} to {b:+.2f}' for a, b in zip(lows, highs, strict=True)],
    }
    explanation = (
        'Both models were scored on the same images, and the interval comes from resampling '
        'those images. With one seed for each, it does not cover the variation between seeds.'
    )
    before, _, after = html.split(GAIN_MARK)
    gain = section('Gain over the control', explanation, tables.table(columns, left=2))
    return GAIN_MARK.join([before, gain, after])


def _verdict(low: float, high: float) -> str:
    if low > 0:
        return 'better than the control'
    return 'worse than the control' if high < 0 else 'no clear difference'
