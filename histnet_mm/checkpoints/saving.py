"""Write checkpoints that survive ``kill -9`` and that torch's safe unpickler reads."""

import io
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.fileio import LocalBackend, register_backend
from mmengine.logging import HistoryBuffer
from torch import nn

from histnet_mm.errors import InputError
from histnet_mm.files import replacing

ATOMIC = dict(backend='histnet_mm_atomic')


@register_backend(ATOMIC['backend'])
class AtomicBackend(LocalBackend):
    def put(self, obj: bytes, filepath: str | Path) -> None:
        with replacing(filepath) as partial:
            partial.write_bytes(obj)


def serialized(checkpoint: dict) -> bytes:
    """Return a checkpoint's bytes. Writing a file itself, torch hides why it could not."""
    with io.BytesIO() as buffer:
        torch.save(checkpoint, buffer)
        return buffer.getvalue()


def plain(value: Any) -> Any:
    """Turn log history, numpy values and config containers into built-in types."""
    if isinstance(value, HistoryBuffer):
        return [series.tolist() for series in value.data]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping) and not isinstance(value, Counter):  # MultiStepLR's milestones
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(plain, value))
    return value


def check_finite(model: nn.Module) -> None:
    for name, parameter in model.named_parameters():
        if not parameter.isfinite().all():
            raise InputError(
                f'Training diverged: {name} is not finite. Earlier saves are untouched. '
                'Lower the learning rate, or pass --auto-scale-lr for a smaller batch.'
            )
