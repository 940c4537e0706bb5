"""Precision and recall at every threshold, and the threshold with the best F1."""

import numpy as np

from histnet_mm.visualization.report import charts, tables
from histnet_mm.visualization.report.markup import Html, section, side_by_side, tag


class Thresholds:
    """Keep the guesses that score at least each threshold, from the highest down.

    Args:
        scores: Each guess's score, or each group's.
        right, wrong: How many right and wrong guesses have that score. Not all may be 0.
        wanted: How many things there were to find.
    """

    def __init__(
        self, scores: np.ndarray, right: np.ndarray, wrong: np.ndarray, wanted: float
    ) -> None:
        negated, group = np.unique(-scores, return_inverse=True)  # no threshold splits a tie
        hits, misses = (np.bincount(group, counts).cumsum() for counts in (right, wrong))
        keeps_any = hits + misses > 0  # or precision would be 0 / 0
        self.thresholds, hits, misses = -negated[keeps_any], hits[keeps_any], misses[keeps_any]
        self.precision = 100 * hits / (hits + misses)
        self.recall = 100 * hits / max(wanted, 1)
        self.f1 = 200 * hits / (hits + misses + wanted)
        tied = np.flatnonzero(self.f1 == self.f1.max())
        self.row = int(tied[len(tied) // 2])
        self.best = float(self.thresholds[self.row])

    def scores(self) -> dict[str, float]:
        """Return the best threshold, and the percentages at it."""
        columns = dict(precision=self.precision, recall=self.recall, F1=self.f1)
        at_best = {name: round(column[self.row], 2) for name, column in columns.items()}
        return dict(threshold=self.best, **at_best)

    def section(self, meaning: str, split: str) -> Html:
        scores = self.scores()
        figures = {'best threshold': f'{scores.pop("threshold"):.3g}'}
        figures |= {f'{name} (%)': tables.number(value) for name, value in scores.items()}
        drawn = charts.precision_and_recall(
            self.thresholds, self.precision, self.recall, self.f1, self.row
        )
        return section(
            'Precision and recall',
            f'{meaning} The best threshold has the highest F1. It was chosen on these same '
            f'{split} images, so expect slightly lower figures on new ones.',
            tables.cards(figures),
            tag('p'),
            side_by_side(*drawn),
        )
