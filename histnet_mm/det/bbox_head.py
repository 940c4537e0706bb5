"""The box head of the paper's Faster R-CNN."""

from typing import Any

import torch
from mmdet.models import Shared2FCBBoxHead
from mmdet.registry import MODELS
from torch import nn

from histnet_mm.models.backbones import StartsFromImageNet
from histnet_mm.models.vgg import imagenet_vgg


@MODELS.register_module()
class VGGBBoxHead(StartsFromImageNet, Shared2FCBBoxHead):
    """VGG's fc6 and fc7, with their dropout and their ImageNet weights."""

    def __init__(
        self, depth: int = 16, pretrained: bool = True, dropout: float = 0.5, **kwargs: Any
    ) -> None:
        super().__init__(in_channels=512, roi_feat_size=7, fc_out_channels=4096, **kwargs)
        self.depth, self.pretrained = depth, pretrained
        self.relu = nn.Sequential(nn.ReLU(True), nn.Dropout(dropout))

    @torch.no_grad()
    def init_weights(self) -> None:
        super().init_weights()
        if self.pretrained:
            top = imagenet_vgg(self.depth, pretrained=True).pre_logits
            for layer, source in zip(self.shared_fcs, (top.fc1, top.fc2), strict=True):
                layer.weight.copy_(source.weight.flatten(1))
                layer.bias.copy_(source.bias)
