"""A run's loss and validation scores over all its phases, from its logs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from histnet_mm.visualization.report import charts
from histnet_mm.visualization.report.markup import Html, section, side_by_side

Entries = dict[int, dict]
"""Logged values by their step."""


@dataclass
class Curves:
    """Steps count on from one phase to the next."""

    training: Entries = field(default_factory=dict)
    validation: Entries = field(default_factory=dict)
    phases: dict[str, tuple[int, int]] = field(default_factory=dict)


def read_curves(folder: Path, phases: Sequence[str]) -> Curves:
    """Read the logs of the phases in a folder or, if it holds none of them, its own."""
    curves, start = Curves(), 0
    for name in [name for name in phases if (folder / name).is_dir()] or ['']:
        training, validation = _read_phase(folder / name)
        if length := max([0, *training, *validation]):
            curves.training |= {start + step: entry for step, entry in training.items()}
            curves.validation |= {start + step: entry for step, entry in validation.items()}
            curves.phases[name] = start, start + length
            start += length
    return curves


def _read_phase(folder: Path) -> tuple[Entries, Entries]:
    """Each start has a log, which replaces the steps that were lost and trained again."""
    training: Entries = {}
    validation: Entries = {}
    for log in sorted(folder.glob('*/vis_data/scalars.json')):
        trained = 0
        for entry in _entries(log):
            if 'iter' not in entry:  # a validation's step may count epochs
                if step := max(entry['step'], trained):
                    validation[step] = entry
                continue
            if not trained:
                training = {s: kept for s, kept in training.items() if s < entry['step']}
                validation = {s: kept for s, kept in validation.items() if s < entry['step']}
            trained = entry['step']
            training[trained] = entry
    return dict(sorted(training.items())), dict(sorted(validation.items()))


def _entries(log: Path) -> Iterator[dict]:
    for line in log.read_bytes().splitlines():
        with suppress(ValueError):  # a kill can cut the last line short
            yield json.loads(line)


def curves_section(curves: Curves, wanted: Mapping[str, tuple[str, float]]) -> Html | None:
    """Draw the loss and the ``wanted`` scores, as ``Reporter.curves`` gives them."""
    loss = {step: entry['loss'] for step, entry in curves.training.items() if 'loss' in entry}
    scores: dict[str, dict] = {title: {} for title, _ in wanted.values()}
    for step, entry in curves.validation.items():
        for key, value in entry.items():
            ending = key.rpartition('/')[2]
            if ending in wanted and not re.match(r's\d+\.', key):
                title, factor = wanted[ending]
                scores[title][step] = factor * value
    scores = {title: points for title, points in scores.items() if points}
    lines = {'Training loss': dict(loss=loss) if loss else {}, 'Validation scores': scores}
    drawn = [charts.over_steps(title, each, curves.phases) for title, each in lines.items() if each]
    explanation = (
        "These come from the logs beside the weights, and from the config's own evaluator."
    )
    if loss and len(curves.phases) > 1:
        explanation += ' Each stage has a loss, so the total rises if a phase adds one.'
    return section('Training', explanation, side_by_side(*drawn)) if drawn else None
