"""What ``type='TimmBackbone'`` means in a segmentor."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor

from histnet_mm.models.backbones import TimmBackbone


@MODELS.register_module('TimmBackbone')
class StretchingTimmBackbone(TimmBackbone):
    """Stretch an image to whole cells of the network's stride or patch size.

    A segmentor spreads its logits evenly over the image. On a side that the stride does not
    divide they would lie up to a cell off, and the last cells would see padding that no training
    crop had shown them.
    """

    def fit_to_stride(self, images: Tensor) -> Tensor:
        size = [(side + self.stride - 1) // self.stride * self.stride for side in images.shape[2:]]
        if not torch.compiler.is_exporting() and size == list(images.shape[2:]):
            return images
        return F.interpolate(images, size, mode='bilinear')
