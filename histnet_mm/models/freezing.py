"""Which parts of a model train: its base, what HistNet adds to it, or all of it."""

from abc import ABC, abstractmethod
from difflib import get_close_matches
from typing import Literal

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from histnet_mm.errors import InputError
from histnet_mm.ops import LearnableHistogram

Part = Literal['base', 'new', 'all']


class Addition(nn.Module, ABC):
    """Layers added to a base model. The base's checkpoint may lack them."""

    starts_as_identity = True
    """Whether the model predicts as its base does while these layers are untrained."""

    @abstractmethod
    def remove(self) -> None:
        """Drop the layers, leaving the base's behaviour and the base's state dict."""


class Bins(nn.Module):
    """Marks a stand-in for the histogram, which stays frozen for as long as the histogram would."""


def additions(model: nn.Module) -> dict[str, Addition]:
    return {name: module for name, module in model.named_modules() if isinstance(module, Addition)}


def train_only(model: nn.Module, part: Part) -> None:
    """Remove or freeze whatever is not ``part``. What the config froze stays frozen."""
    added = additions(model).values()
    if part == 'base':
        for addition in added:
            addition.remove()
    elif part == 'new':
        new = {parameter for addition in added for parameter in addition.parameters()}
        if not new:
            raise InputError(
                "A phase has train='new', but the model has no context stage or histogram neck. "
                "Give that phase train='all' or leave it out."
            )
        for module in model.modules():
            if isinstance(module, LearnableHistogram | Bins):
                new -= set(module.parameters())
        for parameter in set(model.parameters()) - new:
            parameter.requires_grad_(False)


def freeze_leading(network: nn.Module, last: str | int) -> None:
    """Freeze a network from its input up to and including a layer.

    Args:
        last: The layer's name, ``'all'``, or how many convolutions and linear layers to freeze.
    """
    modules = dict(network.named_modules())
    names = list(modules)
    if last == 'all':
        end = len(names)
    elif isinstance(last, int):
        layers = [i for i, m in enumerate(modules.values()) if isinstance(m, nn.Conv2d | nn.Linear)]
        end = [*layers, len(names)][min(last, len(layers))] if last > 0 else 0
    elif last in names[1:]:
        end = names.index(last) + len(list(modules[last].modules()))
    else:
        outermost = [name for name in names[1:] if name.count('.') < 2]
        closest = get_close_matches(str(last), outermost, n=5, cutoff=0)
        raise InputError(f'frozen_layers is {last!r}, which is no layer. Closest names: {closest}.')
    for name in names[:end]:
        for parameter in modules[name].parameters(recurse=False):
            parameter.requires_grad_(False)


def frozen_norms(model: nn.Module) -> list[nn.Module]:
    """Return the BatchNorm layers whose statistics must stand still because their weights do."""
    norms = (module for module in model.modules() if isinstance(module, _BatchNorm))
    return [norm for norm in norms if norm.affine and not norm.weight.requires_grad]
