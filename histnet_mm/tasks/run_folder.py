"""A run's folder as a model: the config and the weights in it. Nothing heavy is imported here."""

import json
import re
from pathlib import Path
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.paths import shipped

CONFIG = 'config.py'
WEIGHTS = 'final.pth'
FORMAT_1_RECORD = 'load_from.json'


def is_run(source: Any) -> bool:
    """Say whether an argument names a folder. Only a trained one hides a shipped config's name."""
    if not (isinstance(source, str | Path) and str(source) and Path(source).is_dir()):
        return False
    is_shipped_name = any(path.stem == str(source) for path in shipped('configs').rglob('*.py'))
    return Path(source, WEIGHTS).is_file() or not is_shipped_name


def config_of(run: str | Path) -> Path:
    """Return the run's ``config.py``, or else the config that the runner dumped."""
    if Path(run, CONFIG).is_file():
        return Path(run, CONFIG)
    dumped = dumped_configs(run)
    if len(dumped) > 1:
        names = ', '.join(path.name for path in dumped)
        raise InputError(
            f'{run} holds several configs: {names}. Give the right one and the weights, or rename '
            f'it to {CONFIG}.'
        )
    if not dumped:
        raise _no_run(run, 'config')
    return _as_trained(dumped[0]) if Path(run, FORMAT_1_RECORD).is_file() else dumped[0]


def weights_of(run: str | Path) -> Path:
    if Path(run, WEIGHTS).is_file():
        return Path(run, WEIGHTS)
    if Path(run, CONFIG).is_file() or dumped_configs(run):
        raise InputError(
            f'The run in {run} has not finished: it has no {WEIGHTS}. Resume it, or give one of '
            'its checkpoints as the weights.'
        )
    raise _no_run(run, WEIGHTS)


def dumped_configs(folder: str | Path) -> list[Path]:
    """Tell the runner's configs by their text, so that no script beside them is ever run."""

    def is_dumped(text: bytes) -> bool:
        return all(re.search(rb'^%b ?=' % key, text, re.M) for key in (b'model', b'work_dir'))

    files = (path for path in sorted(Path(folder).glob('[!.]*.py')) if path.is_file())
    return [path for path in files if is_dumped(path.read_bytes())]


def _as_trained(dumped: Path) -> Path:
    """A format 1 test overwrote the dumped config with its own flags. Each log kept a copy."""
    start = repr(json.loads(dumped.with_name(FORMAT_1_RECORD).read_bytes()))
    for path in (dumped, *sorted(dumped.parent.glob('*/vis_data/config.py'), reverse=True)):
        if re.findall(r'^load_from = (.*)', path.read_text('utf-8'), re.M) in ([], [start]):
            return path
    return dumped


def _no_run(folder: str | Path, lacking: str) -> InputError:
    inside = sorted(str(path.parent) for path in Path(folder).glob(f'*/{WEIGHTS}'))
    remedy = f'Runs inside it: {", ".join(inside[:5])}.' if inside else "Give a run's --work-dir."
    return InputError(f"{folder} is not a run's folder: it holds no {lacking}. {remedy}")
