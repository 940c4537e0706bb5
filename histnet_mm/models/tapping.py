"""See what passes through a layer of a host's module, which does not return it.

A forward hook is the obvious way, but it changes the shared model, so threads would collect each
other's tensors. Here each call gets its own shallow copy of the modules above the layer.
"""

import copy
from typing import Any, TypeVar

from torch import Tensor, nn

from histnet_mm.models.islands import Island

Module = TypeVar('Module', bound=nn.Module)


class Tap(nn.Module):
    """Stand in for a layer, and keep the first argument and the result of each call."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer
        self.inputs: list[Tensor] = []
        self.outputs: list[Any] = []

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        self.inputs.append(args[0])
        self.outputs.append(self.layer(*args, **kwargs))
        return self.outputs[-1]

    def __getattr__(self, name: str) -> Any:
        layer = super().__getattr__('layer')
        return layer if name == 'layer' else getattr(layer, name)


def tapped(module: Module, path: str) -> tuple[Module, Tap]:
    """Return a twin of ``module`` that shares its weights, and a tap on its layer at ``path``."""
    name, _, below = path.partition('.')
    child = module.get_submodule(name)
    if below:
        child, tap = tapped(child, below)
    else:
        child = tap = Tap(child)
    twin = copy.copy(module)
    twin._modules = {**module._modules, name: child}
    for method, island in vars(module).items():
        if isinstance(island, Island):  # it would call the original, past the tap
            setattr(twin, method, Island(twin, method, island.plain))
    return twin, tap
