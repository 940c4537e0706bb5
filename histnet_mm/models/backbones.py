"""timm networks as backbones."""

from collections.abc import Sequence
from typing import Any, Self

import timm
import torch
import torch.nn.functional as F
from mmengine.registry import MODELS
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from histnet_mm.models.freezing import freeze_leading, frozen_norms
from histnet_mm.models.stock import HasStockForm


class StartsFromImageNet:
    """Marks a module whose ``init_weights`` downloads weights while ``pretrained`` is true."""

    pretrained: bool


class PretrainedBackbone(StartsFromImageNet, nn.Module):
    """A network that fetches its ImageNet weights in ``init_weights``, not when it is built.

    So testing, inference and resuming download nothing.

    Args:
        pretrained: Whether to start from the ImageNet weights.
        frozen_layers: The name of the last layer that does not train, or ``'all'``. A number
            counts convolutions and linear layers.
        norm_eval: Keep all BatchNorm statistics fixed, as small batches need.
    """

    def __init__(
        self,
        pretrained: bool = True,
        frozen_layers: str | int = 0,
        norm_eval: bool = False,
    ) -> None:
        super().__init__()
        self.pretrained, self.frozen_layers, self.norm_eval = pretrained, frozen_layers, norm_eval
        self.net = self.build(pretrained=False)
        self.freeze(frozen_layers)

    def freeze(self, last: str | int) -> None:
        freeze_leading(self.net, last)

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
class TimmBackbone(HasStockForm, PretrainedBackbone):
    """Any timm network's feature maps. Unused later stages, which would break DDP, are dropped.

    Args:
        model_name: A timm name such as ``'resnet18.tv_in1k'``.
        out_indices: The stages to return, or a transformer's blocks.
        model_args: More arguments of ``timm.create_model``, such as ``output_stride``.
    """

    net: Any
    input_affine: Tensor
    """The scale and shift (2, C, 1, 1) from the preprocessor's normalisation to the network's."""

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
        self.register_buffer('input_affine', _unchanged(self.model_args.get('in_chans', 3)))

    def build(self, pretrained: bool) -> nn.Module:
        net: Any = timm.create_model(self.model_name, pretrained=pretrained, **self.model_args)
        # A transformer's last norm is part of its features; elsewhere it belongs to the classifier.
        self.norm = isinstance(net, timm.models.VisionTransformer)
        self.indices = net.prune_intermediate_layers(self.out_indices, prune_norm=not self.norm)
        reductions = [level['reduction'] for level in net.feature_info]
        self.stride = max(int(reductions[index]) for index in self.out_indices)
        return net

    def expect(self, mean: Tensor, std: Tensor) -> None:
        """Say how the 0-255 RGB images were normalised, so that the network gets them its way."""
        own_mean, own_std = (
            255 * mean.new_tensor(self.net.pretrained_cfg[key]) for key in ('mean', 'std')
        )
        if len(own_mean) == self.input_affine.shape[1]:
            affine = torch.stack([std / own_std, (mean - own_mean) / own_std])
            self.input_affine.copy_(affine.round(decimals=5)[..., None, None])

    def _load_from_state_dict(self, state_dict: dict, prefix: str, *args: Any) -> None:
        """Weights saved without the affine were trained on the preprocessor's own images."""
        state_dict.setdefault(f'{prefix}input_affine', _unchanged(self.input_affine.shape[1]))
        super()._load_from_state_dict(state_dict, prefix, *args)

    def fit_to_stride(self, images: Tensor) -> Tensor:
        """Pad to whole patches for a transformer. Boxes need the maps to keep their geometry."""
        if not self.norm:
            return images
        height, width = images.shape[2:]
        return F.pad(images, (0, -width % self.stride, 0, -height % self.stride))

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        scale, shift = self.input_affine
        images = self.fit_to_stride(images * scale + shift)
        options = dict(norm=self.norm, stop_early=True, intermediates_only=True)
        return tuple(self.net.forward_intermediates(images, indices=self.indices, **options))

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        return dict(
            config.get('model_args') or {},
            type='mmseg.TIMMBackbone',
            model_name=config['model_name'],
            out_indices=config['out_indices'],
            pretrained=False,
        )


def _unchanged(channels: int) -> Tensor:
    return torch.stack([torch.ones(channels, 1, 1), torch.zeros(channels, 1, 1)])


def match_input_statistics(model: Any) -> None:
    """Tell a model's timm backbones how its data preprocessor normalises RGB images."""
    preprocessor = getattr(model, 'data_preprocessor', None)
    # mmseg and mmdet spell this differently. A model that keeps OpenCV's BGR means to.
    if any(getattr(preprocessor, f'{p}channel_conversion', False) for p in ('', '_')):
        mean = getattr(preprocessor, 'mean', torch.zeros(3)).flatten().float()
        std = getattr(preprocessor, 'std', torch.ones(3)).flatten().float()
        for module in model.modules():
            if isinstance(module, TimmBackbone):
                module.expect(mean, std)


def skip_pretrained_weights(model: nn.Module) -> None:
    """Spare the download of ImageNet weights that a checkpoint is about to replace."""
    for module in model.modules():
        if isinstance(module, StartsFromImageNet):
            module.pretrained = False
    backbone: Any = getattr(model, 'backbone', None)
    init_cfg = getattr(backbone, 'init_cfg', None)
    if isinstance(init_cfg, dict) and init_cfg.get('type') == 'Pretrained':
        backbone.init_cfg = None
