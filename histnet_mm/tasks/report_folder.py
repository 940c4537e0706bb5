"""The files of a report. Everything that reads or writes them is here.

scores.json      the scores, flat
report.html      the page
per_image.npz    each image's results and the training record, for compare
"""

import json
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from histnet_mm.errors import InputError
from histnet_mm.files import replacing, sha256
from histnet_mm.paths import is_writable
from histnet_mm.tasks.run_folder import WEIGHTS
from histnet_mm.tasks.table import TASKS
from histnet_mm.visualization.report.page import GAIN_MARK, with_gains

FORMAT = 1
SCORES, PAGE, PER_IMAGE = 'scores.json', 'report.html', 'per_image.npz'
REMEDY = 'Test the run with `histnet-mm test RUN --report RUN`.'


class ReportFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def check_writable(self) -> None:
        if not is_writable(self.path.absolute()):
            raise InputError(f'No report can be written in {self.path}. Choose another folder.')

    def write(self, scores: Mapping[str, Any], html: str) -> None:
        with replacing(self.path / PAGE) as partial:
            partial.write_bytes(html.encode(errors='replace'))  # a file's name may be no Unicode
        with replacing(self.path / SCORES) as partial:
            partial.write_text(json.dumps(scores, indent=1, default=float) + '\n')

    def add_gains(self, gains: Mapping[str, Sequence[float]]) -> None:
        """Add or replace each score's model, control, low and high."""
        page, scores_file = self.path / PAGE, self.path / SCORES
        html = page.read_text('utf-8') if page.is_file() and scores_file.is_file() else ''
        if html.count(GAIN_MARK) != 2:
            raise InputError(f'{self.path} holds no report. {REMEDY}')
        scores = json.loads(scores_file.read_bytes())
        for name, (model, control, low, high) in gains.items():
            added = dict(control=control, gain=model - control, gain_low=low, gain_high=high)
            scores |= {f'{name}_{part}': round(value, 2) for part, value in added.items()}
        in_order = {name: gains[name] for name in (*scores, *gains) if name in gains}
        self.write(scores, with_gains(html, in_order))

    def write_per_image(self, arrays: Mapping[str, Any], about: dict, weights: str) -> None:
        """Keep the arrays with what ``about`` says of them. Without any, keep no older ones."""
        if not arrays:
            (self.path / PER_IMAGE).unlink(missing_ok=True)
            return
        own = self.path / WEIGHTS
        digest = sha256(own) if own.resolve() == Path(weights).resolve() else None
        header = json.dumps(dict(about, format=FORMAT, own_weights=digest))
        with replacing(self.path / PER_IMAGE) as partial:
            np.savez_compressed(partial, about=header, **arrays)

    def read_per_image(self) -> tuple[dict[str, np.ndarray], dict]:
        path, own = self.path / PER_IMAGE, self.path / WEIGHTS
        if not path.is_file():
            raise InputError(f'{self.path} holds no results of a segmentor or a detector. {REMEDY}')
        try:
            with np.load(path) as file:
                arrays = dict(file)
            about = json.loads(str(arrays.pop('about')))
        except (ValueError, EOFError, KeyError, zipfile.BadZipFile) as error:
            raise InputError(f'{path} is damaged. {REMEDY}') from error
        if about['format'] > FORMAT:
            raise InputError(f'{path} was written by a later histnet_mm. Upgrade to read it.')
        if about['task'] not in TASKS.values():
            raise InputError(f'{path} is damaged. {REMEDY}')
        if about['own_weights'] and own.is_file() and sha256(own) != about['own_weights']:
            raise InputError(f'{own} has changed since it was tested. {REMEDY}')
        return arrays, about
