"""The report's charts, as SVG images."""

import io
from collections.abc import Callable, Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from histnet_mm.visualization.report.markup import Html, data_url, tag
from histnet_mm.visualization.report.style import ACCENT, INK, MUTED, RULE, SERIES

LOOK: dict = {
    'text.parse_math': False,
    'text.color': INK,
    'font.size': 9,
    'svg.hashsalt': 'report',
    'axes.prop_cycle': cycler(color=SERIES),
    'axes.spines.top': False,
    'axes.spines.right': False,
    'axes.edgecolor': MUTED,
    'axes.labelcolor': MUTED,
    'axes.titlelocation': 'left',
    'axes.titlesize': 10,
    'axes.titleweight': 'bold',
    'axes.grid': True,
    'axes.axisbelow': True,
    'grid.color': RULE,
    'xtick.color': MUTED,
    'ytick.color': MUTED,
    'legend.frameon': False,
}
Series = Mapping[str, Mapping[int, float]]
"""Each line's points, by its name."""


def _chart(title: str, draw: Callable[[Axes], object], **settings: object) -> Html:
    with matplotlib.rc_context(LOOK), io.BytesIO() as file:
        figure = Figure(figsize=(5.4, 3.3))
        axes = figure.add_axes((0.11, 0.14, 0.86, 0.73))
        axes.set_title(title, pad=16)
        draw(axes)
        axes.set(**settings)
        figure.savefig(file, format='svg', metadata=dict.fromkeys(('Date', 'Creator', 'Type')))
        return tag('img', src=data_url(file.getvalue(), 'image/svg+xml'), alt=title, class_='chart')


def over_steps(title: str, series: Series, phases: Mapping[str, tuple[int, int]]) -> Html:
    """Draw lines over a run, and name each phase above its first and last step."""

    def draw(axes: Axes) -> None:
        for label, points in series.items():
            marker = 'o' if len(points) < 25 else None
            axes.plot([*points], [*points.values()], label=label, marker=marker, ms=3.5, lw=1.5)
        for index, (name, (first, last)) in enumerate(phases.items()):
            if index % 2:
                axes.axvspan(first, last, color=RULE, alpha=0.45, lw=0, zorder=0)
            above = axes.get_xaxis_transform()
            axes.text((first + last) / 2, 1.015, name, transform=above, ha='center', color=MUTED)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(axis='x', visible=False)
        axes.legend()

    end = max(last for _, last in phases.values())
    return _chart(title, draw, xlabel='step', xlim=(0, 1.02 * end))


def precision_and_recall(
    thresholds: np.ndarray, precision: np.ndarray, recall: np.ndarray, f1: np.ndarray, best: int
) -> list[Html]:
    """Draw percentages against each other and against the threshold, and mark one row."""
    cells = np.stack([200 * thresholds, 2 * precision, 2 * recall]).round()
    drawn = np.diff(cells, prepend=-1).any(0)  # of a million points, most would coincide
    x, precisions, recalls, f1s = (column[drawn] for column in (thresholds, precision, recall, f1))

    def against_each_other(axes: Axes) -> None:
        axes.plot(recalls, precisions, lw=1.8)
        axes.fill_between(recalls, precisions, color=ACCENT, alpha=0.08, lw=0)
        point = recall[best], precision[best]
        axes.plot(*point, 'o', color=INK, clip_on=False)
        offset, side = ((-8, -14), 'right') if min(point) > 50 else ((8, 6), 'left')
        axes.annotate('best F1', point, offset, textcoords='offset points', ha=side)

    def by_threshold(axes: Axes) -> None:
        for label, values in dict(precision=precisions, recall=recalls, F1=f1s).items():
            axes.plot(x, values, label=label, lw=1.6, drawstyle='steps-post')
        axes.axvline(thresholds[best], color=INK, lw=1, ls=':')
        axes.legend()

    percent = dict(xlabel='recall (%)', ylabel='precision (%)', xlim=(0, 100), ylim=(0, 102))
    return [
        _chart('Precision against recall', against_each_other, **percent),
        _chart('By threshold', by_threshold, xlabel='threshold', xlim=(0, 1), ylim=(0, 102)),
    ]


def histogram(title: str, values: Sequence[float], unit: str) -> Html:
    def draw(axes: Axes) -> None:
        axes.hist(values, bins=20, rwidth=0.9)
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))

    return _chart(title, draw, xlabel=unit, ylabel='images')
