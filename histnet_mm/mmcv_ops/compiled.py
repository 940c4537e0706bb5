"""Find compiled ops, if there are any, and learn where they work."""

import platform
import sys
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

import torch

from histnet_mm.paths import cache_root

NAME = 'mmcv._ext'


def build_folder(device_type: str) -> Path:
    """Return where ``histnet-mm setup`` keeps its build, named by all that it depends on."""
    key = f'torch{torch.__version__}-{sys.implementation.cache_tag}-{platform.machine()}'
    return cache_root() / 'mmcv' / f'{key}-{device_type}'


@cache
def compiled_ops() -> ModuleType | None:
    """Load our CUDA build, the one inside mmcv, or our CPU build: the first that fits torch."""
    for folder in (build_folder('cuda'), *import_module('mmcv').__path__, build_folder('cpu')):
        if spec := PathFinder.find_spec(NAME, [str(folder)]):
            with suppress(ImportError):  # it was built for another torch or CUDA
                return _load(spec)
    return None


def _load(spec: ModuleSpec) -> ModuleType:
    ours = sys.modules.pop(NAME, None)
    try:
        module = module_from_spec(spec)
        assert spec.loader is not None
        spec.loader.exec_module(module)
        return module
    finally:  # a binary module may enter itself under its name as it loads
        sys.modules.pop(NAME, None)
        if ours is not None:
            sys.modules[NAME] = ours


@cache
def works_on(ops: ModuleType, device: torch.device) -> bool:
    """Run an op, since a build for the CPU alone or for another GPU imports without complaint."""
    boxes = torch.tensor([[0, 0, 1, 1]], dtype=torch.float32, device=device)
    try:
        ops.nms(boxes, boxes.new_ones(1), iou_threshold=0.5, offset=0)
    except RuntimeError:
        return False
    return True


def check_build(device_type: str) -> None:
    """Raise unless compiled ops work on the device or, with no GPU in sight, are built for it."""
    ops = compiled_ops()
    if ops is None:
        raise ImportError('it cannot be loaded with this torch')
    if device_type == 'cuda' and not torch.cuda.is_available():
        works = ops.get_compiling_cuda_version() != 'not available'
    else:
        works = works_on(ops, torch.device(device_type))
    if not works:
        raise RuntimeError(f'it has no kernels for this {device_type} device')
