"""VGG with ImageNet's fc6 and fc7 as convolutions, in the shapes that FCN and DeepLab give it."""

from collections.abc import Sequence
from typing import Any, Literal

import timm
import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from histnet_mm.errors import InputError
from histnet_mm.models.backbones import PretrainedBackbone

BLOCKS: dict[str | int, str] = {f'block{index + 1}': str(index) for index in range(5)}


def imagenet_vgg(depth: int, pretrained: bool) -> Any:
    return timm.create_model(f'vgg{depth}.tv_in1k', pretrained=pretrained)


@MODELS.register_module()
class ConvolutionalVGG(PretrainedBackbone):
    """Return VGG's maps: 0 is the image, 1-4 are pool1-pool4, 5 is conv5, 6 is fc7.

    Args:
        depth: 16 or 19.
        out_indices: Which maps to return. Layers after the last one are dropped.
        variant: ``'fcn'`` keeps the 7x7 fc6, padded so that fc7 has a cell per 32 pixels.
            ``'large_fov'`` is DeepLab's: stride 8, dilated conv5, and an fc6 of 1,024 3x3 filters
            with dilation 12, subsampled from ImageNet's.
        dropout: The rate after fc6. The head applies the one after fc7.
    """

    def __init__(
        self,
        depth: int,
        out_indices: Sequence[int],
        variant: Literal['fcn', 'large_fov'] = 'fcn',
        dropout: float = 0.5,
        **options: Any,
    ) -> None:
        if variant not in ('fcn', 'large_fov'):
            raise InputError(f"variant is {variant!r}; choose 'fcn' or 'large_fov'.")
        self.depth, self.out_indices = depth, tuple(out_indices)
        self.variant, self.dropout = variant, dropout
        super().__init__(**options)

    def freeze(self, last: str | int) -> None:
        """The blocks are ``'block1'`` to ``'block5'``, though their weights' keys count from 0."""
        super().freeze(BLOCKS.get(last, last))

    def build(self, pretrained: bool) -> nn.Module:
        vgg = imagenet_vgg(self.depth, pretrained)
        blocks = [nn.Sequential()]
        for layer in vgg.features:
            if isinstance(layer, nn.MaxPool2d):
                blocks.append(nn.Sequential())
            else:
                blocks[-1].append(layer)
        fc6, fc7 = vgg.pre_logits.fc1, vgg.pre_logits.fc2
        pools: list[nn.Module]
        if self.variant == 'fcn':
            pools = [nn.MaxPool2d(2, ceil_mode=True) for _ in range(5)]
            fc6.padding = (3, 3)
        else:
            pools = [nn.MaxPool2d(3, stride, padding=1) for stride in (2, 2, 2, 1, 1)]
            pools.append(nn.AvgPool2d(3, stride=1, padding=1))
            for conv in (layer for layer in blocks[4] if isinstance(layer, nn.Conv2d)):
                conv.dilation = conv.padding = (2, 2)
            fc6, fc7 = _large_fov(fc6, fc7)
        for block, pool in zip(blocks[:4], pools, strict=False):
            block.append(pool)
        blocks[5].extend([*pools[4:], fc6, nn.ReLU(True), nn.Dropout(self.dropout)])
        blocks[5].extend([fc7, nn.ReLU(True)])
        return nn.Sequential(*blocks[: max(self.out_indices)])

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        maps = [images]
        for block in self.net.children():
            maps.append(block(maps[-1]))
        return tuple(maps[index] for index in self.out_indices)


@torch.no_grad()
def _large_fov(fc6: Any, fc7: Any) -> tuple[nn.Module, nn.Module]:
    """Keep every fourth filter of fc6 and fc7, and every third tap of fc6."""
    small6, small7 = nn.Conv2d(512, 1024, 3, padding=12, dilation=12), nn.Conv2d(1024, 1024, 1)
    small6.load_state_dict(dict(weight=fc6.weight[::4, :, ::3, ::3], bias=fc6.bias[::4]))
    small7.load_state_dict(dict(weight=fc7.weight[::4, ::4], bias=fc7.bias[::4]))
    return small6, small7
