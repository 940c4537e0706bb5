"""The paper's two bases, which mmseg lacks: FCN-32s/16s and DeepLab-MSc-LargeFOV.

Both read ``ConvolutionalVGG``'s maps, with fc7 last.
"""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn

from histnet_mm.seg.heads import HistHeadMixin


class LearnableUpsampling(nn.Module):
    """A transposed convolution per class that starts as bilinear interpolation."""

    def __init__(self, channels: int, factor: int) -> None:
        super().__init__()
        self.factor = factor
        ramp = 1 - (torch.arange(2 * factor) + 0.5 - factor).abs() / factor
        self.weight = nn.Parameter(torch.outer(ramp, ramp).repeat(channels, 1, 1, 1))

    def forward(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        # With zeros outside, as in a plain transposed convolution, logits fade towards the border.
        padded = F.pad(logits, (1, 1, 1, 1), mode='replicate')
        upsampled = F.conv_transpose2d(
            padded, self.weight, None, self.factor, self.factor * 3 // 2, groups=len(self.weight)
        )
        return upsampled[:, :, : size[0], : size[1]]


class FCNVGGHead(BaseDecodeHead):
    """FCN-32s, or FCN-16s if ``skip_channels`` gives the width of pool4, the first input.

    The skip starts at zero, so FCN-16s starts out close to the FCN-32s that it is loaded from.
    """

    def __init__(self, in_channels: int = 4096, skip_channels: int = 0, **kwargs: Any) -> None:
        super().__init__(in_channels, in_channels, **kwargs)
        self.skip = None
        if skip_channels:
            self.skip = nn.Conv2d(skip_channels, self.out_channels, 1)
            for parameter in self.skip.parameters():
                nn.init.zeros_(parameter)
            self.up2 = LearnableUpsampling(self.out_channels, 2)
            self.up16 = LearnableUpsampling(self.out_channels, 16)
        else:
            self.up32 = LearnableUpsampling(self.out_channels, 32)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        logits = self.cls_seg(inputs[-1])
        if self.skip is None:
            return logits
        return self.up2(logits, inputs[0].shape[2:]) + self.skip(inputs[0])


@MODELS.register_module()
class HistFCNVGGHead(HistHeadMixin, FCNVGGHead):
    """HistNet-SS on FCN. All stages share the last upsampling."""

    def upsample(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        with torch.autocast(logits.device.type, enabled=False):
            return (self.up32 if self.skip is None else self.up16)(logits, size)


class DeepLabMScHead(BaseDecodeHead):
    """Add to fc7's logits those of a small network on the image and on each of pool1-pool4."""

    def __init__(
        self,
        in_channels: int = 1024,
        branch_in_channels: Sequence[int] = (3, 64, 128, 256, 512),
        branch_strides: Sequence[int] = (8, 4, 2, 1, 1),
        branch_channels: int = 128,
        **kwargs: Any,
    ) -> None:
        super().__init__(in_channels, in_channels, **kwargs)
        self.branches = nn.ModuleList()
        for channels, stride in zip(branch_in_channels, branch_strides, strict=True):
            score = nn.Conv2d(branch_channels, self.out_channels, 1)
            for parameter in score.parameters():
                nn.init.zeros_(parameter)
            layers = [
                nn.Conv2d(channels, branch_channels, 3, stride, padding=1),
                nn.ReLU(True),
                nn.Dropout(self.dropout_ratio),
                nn.Conv2d(branch_channels, branch_channels, 1),
                nn.ReLU(True),
                nn.Dropout(self.dropout_ratio),
            ]
            self.branches.append(nn.Sequential(*layers, score))

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        branches = zip(self.branches, inputs[:-1], strict=True)
        return sum((branch(level) for branch, level in branches), self.cls_seg(inputs[-1]))


@MODELS.register_module()
class HistDeepLabMScHead(HistHeadMixin, DeepLabMScHead):
    """HistNet-SS on DeepLab with multi-scale features."""
