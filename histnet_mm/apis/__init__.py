"""Training, testing and inference as Python calls. Each is imported on first use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from histnet_mm.apis.fitting import fit
    from histnet_mm.apis.inferencers import load_inferencer
    from histnet_mm.apis.runs import test, train
    from histnet_mm.caption.inferencer import CaptionInferencer
    from histnet_mm.det.inferencer import DetInferencer
    from histnet_mm.seg.inferencer import SegInferencer
    from histnet_mm.tasks.configs import load_config

_MODULES = dict(
    fit='apis.fitting',
    train='apis.runs',
    test='apis.runs',
    load_config='tasks.configs',
    load_inferencer='apis.inferencers',
    SegInferencer='seg.inferencer',
    DetInferencer='det.inferencer',
    CaptionInferencer='caption.inferencer',
)
__all__ = [
    'CaptionInferencer',
    'DetInferencer',
    'SegInferencer',
    'fit',
    'load_config',
    'load_inferencer',
    'test',
    'train',
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(importlib.import_module(f'histnet_mm.{_MODULES[name]}'), name)
