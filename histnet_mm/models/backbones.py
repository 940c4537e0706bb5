"""timm networks as backbones."""

from collections.abc import Sequence
from typing import Any, Literal, Self

import timm
import torch
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from histnet_mm.models.freezing import freeze_leading, frozen_norms


class StartsFromImageNet:
    """Marks a module whose ``init_weights`` downloads weights while ``pretrained`` is true."""

    pretrained: bool


class PretrainedBackbone(StartsFromImageNet, nn.Module):
    """A network that fetches its ImageNet weights in ``init_weights``, not when it is built.

    So testing, inference and resuming download nothing.

    Args:
        pretrained: Whether to start from the ImageNet weights.
        frozen_layers: How many leading convolutions and linear layers do not train, or ``'all'``.
        norm_eval: Keep all BatchNorm statistics fixed, as small batches need.
    """

    def __init__(
        self,
        pretrained: bool = True,
        frozen_layers: int | Literal['all'] = 0,
        norm_eval: bool = False,
    ) -> None:
        super().__init__()
        self.pretrained, self.frozen_layers, self.norm_eval = pretrained, frozen_layers, norm_eval
        self.net = self.build(pretrained=False)
        freeze_leading(self.net, frozen_layers)

    def build(self, pretrained: bool) -> nn.Module:
        raise NotImplementedError

    def init_weights(self) -> None:
        if self.pretrained:
            with torch.random.fork_rng(devices=[]):
                self.net.load_state_dict(self.build(pretrained=True).state_dict())

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        norms = [module for module in self.modules() if isinstance(module, _BatchNorm)]
        for norm in norms if self.norm_eval else frozen_norms(self):
            norm.eval()
        return self


@MODELS.register_module()
class TimmBackbone(PretrainedBackbone):
    """Any timm network's feature maps. Unused later stages, which would break DDP, are dropped.

    Args:
        model_name: A timm name such as ``'resnet18.tv_in1k'``.
        out_indices: The stages to return, or a transformer's blocks.
        model_args: More arguments of ``timm.create_model``, such as ``output_stride``.
    """

    def __init__(
        self,
        model_name: str,
        out_indices: Sequence[int],
        model_args: dict | None = None,
        **options: Any,
    ) -> None:
        self.model_name, self.out_indices = model_name, tuple(out_indices)
        self.model_args = dict(model_args or {})
        super().__init__(**options)

    def build(self, pretrained: bool) -> nn.Module:
        net: Any = timm.create_model(self.model_name, pretrained=pretrained, **self.model_args)
        # A transformer's last norm is part of its features; elsewhere it belongs to the classifier.
        self.norm = isinstance(net, timm.models.VisionTransformer)
        self.indices = net.prune_intermediate_layers(self.out_indices, prune_norm=not self.norm)
        return net

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        net: Any = self.net
        options = dict(norm=self.norm, stop_early=True, intermediates_only=True)
        return tuple(net.forward_intermediates(images, indices=self.indices, **options))
