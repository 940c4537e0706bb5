"""Figures that show what context does.

Shapes: K classes, B bins.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from histnet_mm.files import replacing

Panel = Callable[[Axes], object]
Panels = list[tuple[str, Panel]]
SIDE = 360  # about a panel's pixels: text drawn on a larger picture would shrink


def save_figure(panels: Sequence[tuple[str, Panel]], path: Path, columns: int) -> None:
    rows = math.ceil(len(panels) / columns)
    # Class names are users' text: a dollar sign in one is not mathematics.
    with (
        matplotlib.rc_context({'text.parse_math': False, 'font.size': 9}),
        replacing(path) as partial,
    ):
        figure = Figure(figsize=(3 * columns, 3 * rows), layout='constrained')
        for number, (title, panel) in enumerate(panels, start=1):
            axes = figure.add_subplot(rows, columns, number, title=title)
            panel(axes)
        figure.savefig(partial, dpi=110)


def picture(image: np.ndarray | Image.Image) -> Panel:
    def panel(axes: Axes) -> None:
        axes.imshow(image)
        axes.set_axis_off()

    return panel


def heat(image: np.ndarray, values: np.ndarray) -> Panel:
    """Lay a coarse map over its image."""

    def panel(axes: Axes) -> None:
        picture(image)(axes)
        extent = axes.images[0].get_extent()
        axes.imshow(values, 'inferno', alpha=0.55, interpolation='bilinear', extent=extent)

    return panel


def labelled(mask: np.ndarray, classes: Sequence[str], palette: Sequence) -> Panel:
    """Show a mask in its classes' colours, with a key to the largest."""
    colors = np.array(palette) / 255
    areas = np.bincount(mask.ravel())
    largest = sorted(label for label in np.argsort(-areas)[:6] if areas[label])

    def panel(axes: Axes) -> None:
        picture(colors[mask])(axes)
        patches = [Patch(color=colors[label]) for label in largest]
        names = [classes[label] for label in largest]
        options: dict = dict(
            loc='upper center', bbox_to_anchor=(0.5, 0), handlelength=1, columnspacing=1
        )
        axes.legend(patches, names, ncols=3, frameon=False, **options)

    return panel


def busiest(histogram: np.ndarray, count: int) -> np.ndarray:
    """Return the classes with the most votes above the lowest bin of (K, B)."""
    return np.sort(np.argsort(-histogram[:, 1:].sum(1))[:count])


def votes(histogram: np.ndarray, centers: np.ndarray, classes: Sequence[str]) -> Panel:
    """Show the busiest classes' rows of a histogram (K, B)."""
    shown = busiest(histogram, 8)

    def panel(axes: Axes) -> None:
        axes.imshow(histogram[shown] ** 0.5, cmap='Blues', vmin=0, vmax=1, aspect='auto')
        for (row, column), share in np.ndenumerate(histogram[shown]):
            text, ink = f'{100 * share:.0f}', 'white' if share > 0.4 else 'black'
            axes.text(column, row, text, color=ink, ha='center', va='center')
        axes.set_yticks(range(len(shown)), [classes[label] for label in shown])
        axes.set_xticks(range(centers.shape[1]), [f'{abs(c):.1f}' for c in centers.mean(0)])
        axes.set_xlabel('probability (% of votes in each bin)')

    return panel


def bins(
    centers: np.ndarray, slopes: np.ndarray, shown: np.ndarray, classes: Sequence[str]
) -> Panel:
    """Show some classes' learned voting functions over the initial ones, in grey."""
    scores, count = np.linspace(0, 1, 401)[:, None], centers.shape[1]

    def panel(axes: Axes) -> None:
        initial = (1 - abs(scores - np.linspace(0, 1, count)) * (count - 1)).clip(0)
        for row, label in enumerate(shown):
            axes.plot(scores, 0.8 * initial - row, color='0.8', linewidth=2.5)
            learned = (1 - abs(scores - centers[label]) * slopes[label]).clip(0)
            axes.plot(scores, 0.8 * learned - row, color='C0', linewidth=1)
        axes.set_yticks(0.4 - np.arange(len(shown)), [classes[label] for label in shown])
        axes.set_xlabel('probability (initial bins in grey)')

    return panel


def bars(names: Sequence[str], values: Sequence[float], unit: str) -> Panel:
    def panel(axes: Axes) -> None:
        axes.barh(range(len(names)), values, tick_label=list(names))
        axes.invert_yaxis()
        axes.set_xlabel(unit)

    return panel
