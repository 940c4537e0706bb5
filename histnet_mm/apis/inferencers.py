"""The inferencer for whichever task a run or a config is of."""

from pathlib import Path
from typing import Any

from mmengine.config import Config

from histnet_mm.tasks.inferencer import Inferencer
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.trained import config_and_weights


def load_inferencer(
    config: str | Path | Config,
    weights: str | Path | None = None,
    device: str | None = None,
    options: dict[str, Any] | None = None,
) -> Inferencer:
    """Return a ``SegInferencer``, ``DetInferencer`` or ``CaptionInferencer``."""
    cfg, weights = config_and_weights(config, weights, options)
    return task_of(cfg).inferencer(cfg, weights, device)
