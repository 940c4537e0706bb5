"""The inferencer for whichever task a config is of."""

from pathlib import Path
from typing import Any

from mmengine.config import Config

from histnet_mm.tasks.configs import load_config
from histnet_mm.tasks.inferencer import Inferencer
from histnet_mm.tasks.table import task_of


def load_inferencer(
    config: str | Path | Config,
    weights: str | Path | None = None,
    device: str | None = None,
    options: dict[str, Any] | None = None,
) -> Inferencer:
    """Return a ``SegInferencer``, ``DetInferencer`` or ``CaptionInferencer``."""
    cfg = load_config(config, options)
    return task_of(cfg).inferencer(cfg, weights, device)
