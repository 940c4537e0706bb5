"""``histnet-mm explain``: draw what a model makes of one image."""

from pathlib import Path
from typing import Any

import torch

from histnet_mm.apis.inferencers import load_inferencer
from histnet_mm.errors import InputError
from histnet_mm.tasks.table import task_of
from histnet_mm.visualization.figures import save_figure


@torch.no_grad()
def explain(
    config: str | Path,
    image: str | Path,
    out: str | Path | None = None,
    weights: str | Path | None = None,
    device: str | None = None,
    options: dict[str, Any] | None = None,
) -> Path:
    path = Path(out or f'{Path(image).stem}-explained.png')
    if path.exists() or path.suffix.lower() not in ('.png', '.jpg', '.pdf', '.svg'):
        raise InputError(f'{path}: give --out a new .png, .jpg, .pdf or .svg file.')
    inferencer = load_inferencer(config, weights, device, options)
    panels = task_of(inferencer.cfg).explain(inferencer, inferencer.read(Path(image)))
    save_figure(panels, path, columns=4)
    return path
