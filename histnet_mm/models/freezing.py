"""Which parts of a model train: its base, what HistNet adds to it, or all of it."""

from abc import ABC, abstractmethod
from typing import Literal

from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from histnet_mm.errors import InputError
from histnet_mm.ops import LearnableHistogram

Part = Literal['base', 'new', 'all']


class Addition(nn.Module, ABC):
    """Layers added to a base model. The base's checkpoint may lack them."""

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


def freeze_leading(network: nn.Module, layers: int | Literal['all']) -> None:
    """Freeze the first convolutions and linear layers, with the norms that follow them."""
    seen = 0
    for module in network.modules():
        seen += isinstance(module, nn.Conv2d | nn.Linear)
        if layers != 'all' and (layers == 0 or seen > layers):
            return
        for parameter in module.parameters(recurse=False):
            parameter.requires_grad_(False)


def frozen_norms(model: nn.Module) -> list[nn.Module]:
    """Return the BatchNorm layers whose statistics must stand still because their weights do."""
    norms = (module for module in model.modules() if isinstance(module, _BatchNorm))
    return [norm for norm in norms if norm.affine and not norm.weight.requires_grad]
