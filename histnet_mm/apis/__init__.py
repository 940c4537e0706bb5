"""Training, testing, inference and export as Python calls. Each is imported on first use."""

import importlib
from typing import Any

_MODULES = dict(
    train='runs',
    test='runs',
    load_config='configs',
    SegInferencer='inferencers',
    DetInferencer='inferencers',
    CaptionInferencer='inferencers',
    load_inferencer='inferencers',
)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(f'{__name__}.{_MODULES[name]}'), name)
