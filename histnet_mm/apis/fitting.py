"""``histnet-mm fit``: from labelled images to a trained, tested model in one folder."""

import json
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mmengine.registry import RUNNERS

from histnet_mm.apis.compare import gains
from histnet_mm.apis.report import add_gains
from histnet_mm.apis.runs import test
from histnet_mm.data.prepare import prepare
from histnet_mm.data.prepared import Prepared
from histnet_mm.engine.plan import FINAL
from histnet_mm.engine.progress import ProgressBarHook, logging_to
from histnet_mm.engine.run_directory import read_save
from histnet_mm.errors import InputError
from histnet_mm.files import fresh_folder
from histnet_mm.models.hardware import suitable_size
from histnet_mm.recipes import configs
from histnet_mm.recipes.common import Length, Size
from histnet_mm.tasks.configs import load_config
from histnet_mm.tasks.run_folder import CONFIG
from histnet_mm.tasks.table import TASKS

LOG = 'fit.log'


def fit(
    sources: str | Path | Sequence[str | Path],
    work_dir: str | Path | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    size: Size | None = None,
    task: str | None = None,
    control: bool = False,
    **reading: Any,
) -> Path:
    """Write a config that fits the data into a new folder, train and test it, and return that.

    Args:
        sources: Folders or archives of labelled images, or one prepared data set.
        minutes: The wall time of training. ``steps`` is the repeatable alternative.
        size: By default, the one that suits this machine and length.
        task: ``'seg'``, ``'det'`` or ``'caption'``, if the data has labels for several.
        control: Also train the base alone for as many steps, and print HistNet's gain over it.
        reading: The options of ``prepare folder``.
    """
    paths = [Path(sources)] if isinstance(sources, str | Path) else [*map(Path, sources)]
    length = None if minutes is None and steps is None else Length(minutes, steps)
    if work_dir and Path(work_dir, CONFIG).exists():
        command = f'histnet-mm fit --resume --work-dir {shlex.quote(str(work_dir))}'
        raise InputError(f'{work_dir} holds a run. Choose a new folder, or continue it: {command}')
    folder = fresh_folder(work_dir, f'work_dirs/{paths[0].resolve().stem}')
    with _removed_on_failure(folder):
        data = _prepared(paths, folder, reading)
        task = configs.only_task(data, task)
        _stage_owner(task, control)
        length = length or configs.usual_length(data, task)
        size = size or suitable_size(length.rough_minutes)
        recipe = configs.KINDS[task].recipe(data, size, length)
        configs.write_config(folder / CONFIG, data, recipe)
    print(*recipe.choices, sep='\n')
    print(f'Training a {size} model for {length}. The log is {folder / LOG}.')
    return resume_fit(folder, control)


def resume_fit(folder: str | Path, control: bool = False) -> Path:
    """Do what is left of a ``fit``, by the config in its folder."""
    folder = Path(folder)
    if not (folder / CONFIG).is_file():
        raise InputError(f'{folder} has no {CONFIG}, so fit did not start a run there.')
    task = TASKS[load_config(folder / CONFIG).default_scope]
    stage_owner = _stage_owner(task, control)
    scores = _train_and_test(folder, 'Training', configs.KINDS[task].shares)
    split, images = scores.pop('split'), scores.pop('images')
    shown = ', '.join(f'{name} {score:.3g}' for name, score in scores.items())
    print(f'On the {images} {split} images: {shown}')
    if control:
        _compare_with_control(folder, stage_owner)
    print(f'The report is {folder / "report.html"}.')
    print(f'Next: histnet-mm infer {shlex.quote(str(folder))} IMAGES')
    return folder


@contextmanager
def _removed_on_failure(folder: Path) -> Iterator[None]:
    """Leave nothing behind in the way of the corrected command. The folder was empty."""
    try:
        yield
    except BaseException:
        shutil.rmtree(folder / 'data', ignore_errors=True)
        with suppress(OSError):
            folder.rmdir()
        raise


def _prepared(sources: list[Path], folder: Path, reading: dict[str, Any]) -> Prepared:
    """Open a prepared data set where it is, or prepare the sources into the run's folder."""
    first = sources[0] if sources[0].exists() else Prepared.folder(sources[0])
    if len(sources) == 1 and (first / 'dataset.json').is_file() and any(first.glob('train.*.json')):
        if given := [name for name, value in reading.items() if value]:
            raise InputError(f'{first} is prepared already, so {given} would have no effect.')
        return Prepared(first.absolute())
    root, _ = prepare('folder', sources, str(folder.absolute() / 'data'), show=print, **reading)
    return Prepared(root)


def _stage_owner(task: str, control: bool) -> str:
    owner = configs.KINDS[task].stage_owner
    if control and not owner:
        raise InputError('--control is for masks and boxes. A captioner has no HistNet stage.')
    return owner


def _train_and_test(folder: Path, title: str, shares: dict[str, float]) -> dict[str, Any]:
    bar = ProgressBarHook(title, shares)
    with closing(bar.bar), logging_to(folder / LOG):
        cfg = load_config(folder / CONFIG, dict(work_dir=str(folder), resume=True))
        runner = RUNNERS.build(cfg)
        runner.register_hook(bar, 'LOW')
        runner.train()
        bar.finish()
        test(folder / CONFIG, folder / FINAL, folder / 'test', report=folder)
    return json.loads((folder / 'scores.json').read_bytes())


def _compare_with_control(folder: Path, stage_owner: str) -> None:
    control, steps = folder / 'control', read_save(folder / FINAL).progress['max_iters']
    configs.write_control_config(control / CONFIG, stage_owner, int(steps))
    _train_and_test(control, 'The control', dict(longer=1))
    found = gains([folder, control])
    add_gains(folder, found)
    print('HistNet against its control, with the 95% interval of the gain:')
    for name, gain in found.items():
        print(f'  {name}: {gain}')
