"""Islands of a model that run as in the stock host: in fp32 and in the plain memory layout.

mmcv's compiled kernels read every tensor as if it were contiguous, be it an input, a weight or a
gradient, so in channels_last they are wrong without an error. None of them takes bf16. Losses and
decoded boxes need fp32 too.

An island wraps a method of one module. It adds no module, so the state dict keeps its keys.
"""

import sys
from functools import cache
from types import BuiltinMethodType, MethodType, ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

# What the hosts' heads call the steps from their outputs to losses and to predictions.
AFTER_THE_NETWORK = ('loss_by_feat', 'predict_by_feat')
# Host layers that `view` their maps in a way that channels_last does not allow.
NEED_THE_PLAIN_LAYOUT = ('CenterNetHead', 'ConvAWS2d', 'ConvWS2d', 'CornerHead', 'DCM', 'GridHead')


def in_fp32(values: Any) -> Any:
    """Convert the half-precision tensors among nested lists, tuples and dicts."""
    halves = torch.float16, torch.bfloat16
    return tree_map_only(Tensor, lambda t: t.float() if t.dtype in halves else t, values)


class Island:
    """A module's method, called without autocast and on fp32 tensors.

    Args:
        plain: Also make its inputs, and the gradients that come back to it, contiguous.
    """

    def __init__(self, module: nn.Module, method: str, plain: bool) -> None:
        self.module, self.method, self.plain = module, method, plain

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        args, kwargs = in_fp32((args, kwargs))
        if self.plain:
            args, kwargs = tree_map_only(Tensor, _contiguous, (args, kwargs))
        tensors = _tensors((args, kwargs))
        with torch.autocast(tensors[0].device.type if tensors else 'cpu', enabled=False):
            outputs = getattr(type(self.module), self.method)(self.module, *args, **kwargs)
        for output in _tensors(outputs) if self.plain else ():
            if output.grad_fn is not None:
                output.register_hook(_contiguous)
        return outputs


def _tensors(values: Any) -> list[Tensor]:
    return [value for value in tree_leaves(values) if isinstance(value, Tensor)]


def _contiguous(tensor: Tensor | None) -> Tensor | None:
    if tensor is None:  # the gradient of an output that nothing used
        return None
    # A one-channel map is contiguous in both layouts, but a convolution goes by its strides.
    return tensor.to(memory_format=torch.contiguous_format).contiguous()


def isolate(module: nn.Module, *methods: str, plain: bool = False) -> None:
    """Make islands of those ``methods`` that the module has."""
    if plain:
        module.to(memory_format=torch.contiguous_format)
    for method in methods:
        if hasattr(type(module), method):
            setattr(module, method, Island(module, method, plain))


@cache
def may_call_a_kernel(kind: type) -> bool:
    """Say whether a class or a parent of it comes from a file that has one of mmcv's kernels.

    Layers of ``mmcv.ops`` are not all: TOOD's head calls ``deform_conv2d`` itself, as a user's
    layer may. Each kernel is an autograd function, which such a file defines or imports.
    """
    files = (sys.modules.get(base.__module__) for base in kind.__mro__)
    return any(_is_kernel(value) for file in files if file for value in vars(file).values())


def _is_kernel(value: object) -> bool:
    if isinstance(value, ModuleType):
        return value.__name__.startswith('mmcv.ops')
    is_method = isinstance(value, MethodType | BuiltinMethodType)  # as `Function.apply` is
    owner = getattr(value, '__self__', None) if is_method else value
    is_function = isinstance(owner, type) and issubclass(owner, torch.autograd.Function)
    return is_function and owner.__module__.startswith('mmcv.ops')


def isolate_fragile_parts(model: nn.Module) -> None:
    """Make an island of each part of a model that bf16 or channels_last would break."""
    _, *parts = model.modules()
    for part in parts:
        isolate(part, *AFTER_THE_NETWORK)
        kind: type = type(part)
        names = {base.__name__ for base in kind.__mro__}
        if may_call_a_kernel(kind) or names.intersection(NEED_THE_PLAIN_LAYOUT):
            # A head with context stages reaches its host's forward through `base_outputs`.
            isolate(part, 'forward', 'base_outputs', plain=True)
