"""``histnet-mm publish``."""

from pathlib import Path

from histnet_mm.checkpoints import publish as checkpoints
from histnet_mm.tasks.run_folder import is_run, weights_of


def publish(source: str | Path, out: str | Path, half: bool = False) -> Path:
    """Write a run's final weights, or a checkpoint's, as ``OUT-HASH.pth``."""
    return checkpoints.publish(weights_of(source) if is_run(source) else source, out, half)
