"""Choose a recipe for a prepared data set, and write it as a config file."""

import os
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError
from histnet_mm.files import replacing
from histnet_mm.recipes.boxes import detector
from histnet_mm.recipes.captions import SHARES, captioner
from histnet_mm.recipes.common import PHASES, Length, Recipe, Size
from histnet_mm.recipes.masks import segmentor


class Kind(NamedTuple):
    labels: str
    """What a prepared data set calls the task's labels."""
    recipe: Callable[[Prepared, Size, Length], Recipe]
    shares: dict[str, float]
    """Each part's share of the training, by its folder's name."""
    stage_owner: str = ''
    """The key under ``model`` whose ``num_stages=1`` gives the control."""


KINDS = dict(
    seg=Kind('masks', segmentor, PHASES, 'decode_head'),
    det=Kind('instances', detector, PHASES, 'roi_head'),
    caption=Kind('captions', captioner, SHARES),
)


def tasks_of(data: Prepared) -> list[str]:
    return [
        task for task, kind in KINDS.items() if (data.root / f'train.{kind.labels}.json').exists()
    ]


def only_task(data: Prepared, wanted: str | None) -> str:
    tasks = tasks_of(data)
    if wanted in tasks or (wanted is None and len(tasks) == 1):
        return wanted or tasks[0]
    raise InputError(f'{data.root} has training labels for {tasks}. Choose one with --task.')


def usual_length(data: Prepared, task: str) -> Length:
    """Return minutes that grow with the training images, within what people will wait."""
    labels = data.annotations('train', KINDS[task].labels)
    images = len(labels['images'] if isinstance(labels, dict) else labels)
    return Length(minutes=min(max(round(images**0.5 / 2), 5), 30))


def beside_this_file(name: str, target: Path, config: Path) -> str:
    """Return config lines that set ``name`` to a path that moves with the config.

    mmengine's own ``fileDirname`` is pasted into the source, so a quote in a folder's name would
    end the string. But a config is compiled under its own path, which a function remembers.
    """
    relative = _literal(Path(os.path.relpath(target, config.parent)))
    return (
        "this_file = __import__('pathlib').Path(__import__('inspect').getfile(lambda: None))\n"
        f'{name} = str((this_file.parent / {relative}).resolve())\n'
        'del this_file\n'
    )


def _literal(path: Path) -> str:
    return repr(path.as_posix()).replace('{', r'\x7b')  # mmengine expands {{...}} in a config


def write_config(path: Path, data: Prepared, recipe: Recipe) -> None:
    lines = (line for choice in recipe.choices for line in textwrap.wrap(choice, 96))
    summary = ''.join(f'# {line}\n' for line in lines)
    bases = ''.join(f'    {base},\n' for base in recipe.bases)
    location = f'data = {_literal(data.root.absolute())}\n'
    if data.root.absolute().is_relative_to(path.absolute().parent):
        location = beside_this_file('data', data.root, path)
    with replacing(path) as partial:
        partial.write_text(f'{summary}_base_ = [\n{bases}]\n{location}\n{recipe.body}', 'utf-8')


def write_control_config(path: Path, stage_owner: str, steps: int) -> None:
    """Write the control of the run in the folder above, whose last phase took ``steps``."""
    base = beside_this_file('load_from', path.parents[1] / 'base' / 'final.pth', path)
    with replacing(path) as partial:
        partial.write_text(
            '# The control: the same base goes on alone, for as many steps as HistNet took.\n'
            "_base_ = '../config.py'\n"
            f'{base}\n'
            f'model = dict({stage_owner}=dict(num_stages=1))\n'
            'base, last = _base_.phases\n'
            f"length = dict(last['train_cfg'], max_minutes=None, max_iters={steps})\n"
            "phases = [base, dict(last, name='longer', train_cfg=length)]\n"
            'del base, last, length\n',
            'utf-8',
        )


def write_starter_configs(root: Path, size_for: Callable[[float], Size]) -> list[Path]:
    """Write into a prepared data set the config that ``fit`` would, for each of its tasks.

    Args:
        size_for: Gives the size of model for a number of minutes.
    """
    data, stem, paths = Prepared(root.absolute()), re.sub(r'[^\w-]', '_', root.name), []
    for task in tasks_of(data):
        paths.append(root / f'{stem}-{task}.py')
        length = usual_length(data, task)
        recipe = KINDS[task].recipe(data, size_for(length.rough_minutes), length)
        write_config(paths[-1], data, recipe)
    return paths
