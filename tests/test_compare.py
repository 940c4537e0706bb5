import runpy
import sys

import numpy as np
import pytest
from helpers import ROOT


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    """Run the tool on one-class runs, each given as its images' correct pixels out of 100."""

    def run(*runs, pixels=None):
        paths = [str(tmp_path / f'{index}.npy') for index in range(len(runs))]
        for path, correct, total in zip(paths, runs, pixels or [100] * len(runs), strict=True):
            np.save(path, [[[[count], [count], [total]]] for count in correct])
        monkeypatch.setattr(sys, 'argv', ['compare.py', *paths])
        runpy.run_path(str(ROOT / 'tools/compare.py'), run_name='__main__')
        return capsys.readouterr().out.splitlines()[0]

    return run


def test_images_are_paired_so_their_difficulty_does_not_widen_the_interval(compare):
    assert compare([12, 52, 92], [10, 50, 90]) == 'aAcc: 52.00 against 50.00, +2.00 [+2.00, +2.00]'


def test_the_interval_covers_images(compare):
    assert compare([54, 50], [50, 50]) == 'aAcc: 52.00 against 50.00, +2.00 [+0.00, +4.00]'


def test_the_interval_covers_seeds(compare):
    line = compare([51, 51], [50, 50], [65, 65], [60, 60])
    assert line == 'aAcc: 58.00 against 55.00, +3.00 [+1.00, +5.00]'


@pytest.mark.parametrize(
    ('runs', 'pixels', 'cause'),
    [
        ([[1], [1], [1]], None, 'in pairs'),
        ([[1], [1, 1]], None, 'same images'),
        ([[1], [1]], [100, 99], 'same images'),
    ],
)
def test_unlike_runs_are_refused(compare, capsys, runs, pixels, cause):
    with pytest.raises(SystemExit):
        compare(*runs, pixels=pixels)
    assert cause in capsys.readouterr().err
