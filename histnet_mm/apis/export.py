"""``histnet-mm export``."""

import tempfile
from pathlib import Path
from typing import Any

from histnet_mm.apis.configs import load_config, task_of
from histnet_mm.apis.models import load_model
from histnet_mm.errors import InputError
from histnet_mm.export.base_only import export_base
from histnet_mm.export.onnx import export_onnx
from histnet_mm.files import fresh_folder


def export(
    config: str | Path,
    checkpoint: str | Path,
    out: str | Path,
    base_only: bool = False,
    onnx: bool = False,
    options: dict[str, Any] | None = None,
) -> Path:
    """Write ``base.py`` and ``base.pth``, or ``model.onnx``, after checking their output."""
    cfg = load_config(config, options)
    if base_only == onnx or task_of(cfg) not in (('seg',) if onnx else ('seg', 'det')):
        raise InputError('--onnx takes a segmentor; --base-only a segmentor or a detector.')
    model, folder = load_model(cfg, checkpoint), fresh_folder(out)
    model.precision = 'fp32'
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        (export_onnx if onnx else export_base)(cfg, model, Path(staging))
        for path in Path(staging).iterdir():
            path.rename(folder / path.name)
    return folder
