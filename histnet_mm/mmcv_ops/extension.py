"""The module ``mmcv._ext``: a compiled op where one works, and otherwise its stand-in."""

from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import torch

from histnet_mm.errors import InputError
from histnet_mm.mmcv_ops import compiled
from histnet_mm.mmcv_ops.stand_ins import STAND_INS


def extension_spec() -> ModuleSpec:
    return ModuleSpec(compiled.NAME, _ExtensionLoader())


class _ExtensionLoader(Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(__doc__=__doc__, __getattr__=_op)


def _op(name: str) -> Callable[..., Any]:
    """Answer to any name: importing ``mmcv.ops`` asserts that some 150 functions exist."""
    if name.startswith('_'):
        raise AttributeError(f'module {compiled.NAME!r} has no attribute {name!r}')

    def op(*arguments: Any, **options: Any) -> Any:
        tensors = (value for value in (*arguments, *options.values()) if torch.is_tensor(value))
        return _choose(name, next(tensors, None))(*arguments, **options)

    return op


def _choose(name: str, tensor: torch.Tensor | None) -> Callable[..., Any]:
    device = torch.device('cpu') if tensor is None else tensor.device
    ops = compiled.compiled_ops()
    usable = ops is not None and hasattr(ops, name) and compiled.works_on(ops, device)
    bf16 = tensor is not None and tensor.dtype == torch.bfloat16  # mmcv has no kernel for it
    if name in STAND_INS and (bf16 or not usable):
        return STAND_INS[name]
    if not usable:
        raise InputError(
            f"This model needs mmcv's compiled op {name} on {device.type}. "
            'Build it with: histnet-mm setup'
        )
    return getattr(ops, name)
