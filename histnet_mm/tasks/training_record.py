"""How long and on what a checkpoint was trained. Results carry it, so that compare can check it."""

import json
import re
from pathlib import Path
from typing import TypedDict

from histnet_mm.errors import InputError

DATA_KEY = re.compile(
    r'train_dataloader\.dataset\b(?!.*\.pipeline\b).*?'
    r'\.(content|split|limit|ann_file|img_path|indices)'
)
"""The settings that choose the training images. Wrappers and augmentation do not."""
TRAILER = b'\nhistnet_mm training record: '


class PhaseRecord(TypedDict):
    is_base: bool
    batch_size: int | None
    data: str


class TrainingRecord(TypedDict):
    steps: int
    phases: list[PhaseRecord]


def training_record(checkpoint: dict) -> TrainingRecord | None:
    """Return None for a published checkpoint, a host's, and one that is older than the count."""
    run = checkpoint.get('meta', {}).get('histnet_mm', {}).get('run') or {}
    if 'total_steps' not in run:
        return None
    phases = [
        PhaseRecord(
            is_base=settings['train'] == 'base',
            batch_size=settings.get('train_dataloader.batch_size'),
            data=_data_of(settings),
        )
        for settings in run['history'].values()
    ]
    return TrainingRecord(steps=run['total_steps'], phases=phases)


def _data_of(settings: dict) -> str:
    matches = ((DATA_KEY.fullmatch(key), value) for key, value in settings.items())
    chosen = (f'{match[1]}={value}' for match, value in matches if match and value is not None)
    return ' '.join(sorted(chosen))


def check_equal(
    names: tuple[object, object], records: tuple[TrainingRecord, TrainingRecord]
) -> None:
    """Refuse a model and a control that differ in their steps, batch size or data."""
    (model, control), steps = names, [record['steps'] for record in records]
    remedy = 'A gain needs a control that is trained like the model.'
    if steps[0] != steps[1]:
        raise InputError(
            f'{model} was trained for {steps[0]:,} steps, but {control} for {steps[1]:,}. {remedy}'
        )
    sides = [record['phases'] for record in records]
    if not all(any(phase['is_base'] for phase in side) for side in sides):
        # A run that took its base through load_from has the settings of its later phases only.
        sides = [[phase for phase in side if not phase['is_base']] or side for side in sides]
    sizes = [' and '.join(sorted({str(phase['batch_size']) for phase in side})) for side in sides]
    if sizes[0] != sizes[1]:
        raise InputError(
            f'{model} was trained in batches of {sizes[0]}, but {control} of {sizes[1]}. {remedy}'
        )
    if {phase['data'] for phase in sides[0]} != {phase['data'] for phase in sides[1]}:
        raise InputError(f'{model} and {control} were trained on different data. {remedy}')


def append_record(path: Path, record: TrainingRecord) -> None:
    """Add the record to a ``.npy`` or ``.pkl`` file. NumPy and pickle stop reading before it."""
    with open(path, 'ab') as file:
        file.write(TRAILER + json.dumps(record).encode())


def appended_record(path: Path) -> TrainingRecord | None:
    _, found, text = path.read_bytes().rpartition(TRAILER)
    try:
        return json.loads(text) if found else None
    except ValueError as error:
        raise InputError(f'{path} is truncated. Test the model again.') from error
