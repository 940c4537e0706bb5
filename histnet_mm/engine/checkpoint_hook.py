"""Checkpoints that survive ``kill -9`` and that torch's safe unpickler reads."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.fileio import LocalBackend, register_backend
from mmengine.hooks import CheckpointHook
from mmengine.logging import HistoryBuffer
from mmengine.model import BaseTTAModel, is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import nn

from histnet_mm import __version__
from histnet_mm.checkpoints.loading import FORMAT, check_fit
from histnet_mm.errors import InputError
from histnet_mm.files import replacing

ATOMIC = dict(backend='histnet_mm_atomic')


@register_backend(ATOMIC['backend'])
class AtomicBackend(LocalBackend):
    def put(self, obj: bytes, filepath: str | Path) -> None:
        with replacing(filepath) as partial:
            partial.write_bytes(obj)


def unwrap(model: nn.Module) -> Any:
    """Return the model inside DDP and test-time augmentation."""
    while is_model_wrapper(model) or isinstance(model, BaseTTAModel):
        model = model.get_submodule('module')
    return model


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


def last_save(folder: Path, template: str | None = None) -> Path | None:
    """Return the latest periodic save. ``last_checkpoint`` is no guide: a kill can empty it."""
    pattern = re.sub(r'\\{.*?\\}', r'(\\d+)', re.escape(template or ''))
    matches = (
        re.fullmatch(pattern or r'(?:iter|epoch)_(\d+)\.pth', p.name) for p in folder.glob('*')
    )
    latest = max(filter(None, matches), key=lambda match: int(match[1]), default=None)
    return folder / latest[0] if latest else None


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """A ``CheckpointHook`` that writes atomically, in plain types, and checks what is loaded."""

    def __init__(self, **options: Any) -> None:
        if options.get('max_keep_ckpts') == 1:
            options['max_keep_ckpts'] = 2  # the host deletes the old file before it writes the new
        if '://' not in str(options.get('out_dir')):
            options.setdefault('backend_args', ATOMIC)
        super().__init__(**options)

    def _save_checkpoint(self, runner: Runner) -> None:
        """Stop a diverged run here, before its saves push out the last sound ones."""
        for name, parameter in runner.model.named_parameters():
            if not parameter.isfinite().all():
                raise InputError(
                    f'Training diverged: {name} is not finite. Earlier saves are untouched. '
                    'Lower the learning rate, or pass --auto-scale-lr for a smaller batch.'
                )
        super()._save_checkpoint(runner)

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        checkpoint['meta']['histnet_mm'] = dict(format=FORMAT, version=__version__)
        for key in checkpoint.keys() - {'state_dict'}:
            checkpoint[key] = plain(checkpoint[key])

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        # Fine-tuning may replace a head; nothing else can do without part of the model.
        within = 'backbone.' if getattr(runner, 'is_fine_tuning', False) else ''
        check_fit(unwrap(runner.model), checkpoint, runner._load_from or 'The checkpoint', within)
        checkpoint.get('meta', {}).pop('config', None)  # resuming would execute this text
        scalars = checkpoint.get('message_hub', {}).get('log_scalars', {})
        for name, history in scalars.items():
            if isinstance(history, list):
                scalars[name] = HistoryBuffer(*history)
