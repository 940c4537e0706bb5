"""``histnet-mm export``."""

from pathlib import Path
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.files import fresh_folder, staging
from histnet_mm.tasks.run_folder import is_run
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.trained import config_and_weights, load_model


def export(
    config: str | Path,
    checkpoint: str | Path | None = None,
    out: str | Path | None = None,
    base_only: bool = False,
    onnx: bool = False,
    options: dict[str, Any] | None = None,
) -> Path:
    """Write ``base.py`` and ``base.pth``, or ``model.onnx``, after checking their output.

    Call it as ``export(config, checkpoint, out)``, or as ``export(run, out)`` with a run's folder.
    """
    if out is None and is_run(config):
        checkpoint, out = None, checkpoint
    if out is None or not (checkpoint or is_run(config)):
        raise InputError("export takes a run's folder and OUT, or a config, a checkpoint and OUT.")
    if base_only == onnx:
        raise InputError('Choose either --base-only or --onnx.')
    cfg, weights = config_and_weights(config, checkpoint, options)
    task, model, folder = task_of(cfg), load_model(cfg, weights), fresh_folder(out)
    model.precision = 'fp32'
    with staging(folder / 'export') as staged:
        (task.export_onnx if onnx else task.export_base)(cfg, model, staged)
        for path in staged.iterdir():
            path.rename(folder / path.name)
    return folder
