"""``histnet-mm export``."""

from pathlib import Path
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.files import fresh_folder, staging
from histnet_mm.tasks.configs import load_config
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.trained import load_model


def export(
    config: str | Path,
    checkpoint: str | Path,
    out: str | Path,
    base_only: bool = False,
    onnx: bool = False,
    options: dict[str, Any] | None = None,
) -> Path:
    """Write ``base.py`` and ``base.pth``, or ``model.onnx``, after checking their output."""
    if base_only == onnx:
        raise InputError('Choose either --base-only or --onnx.')
    cfg = load_config(config, options)
    task, model, folder = task_of(cfg), load_model(cfg, checkpoint), fresh_folder(out)
    model.precision = 'fp32'
    with staging(folder / 'export') as staged:
        (task.export_onnx if onnx else task.export_base)(cfg, model, staged)
        for path in staged.iterdir():
            path.rename(folder / path.name)
    return folder
