"""Standardise per-image statistics by running moments."""

import torch
from mmengine.dist import all_reduce
from torch import Tensor, nn


class RunningStandardizer(nn.Module):
    """Give each column of (N, S) zero mean and unit variance over the training images.

    A rare class fills a thousandth of its bins, so raw histograms hide it from the next layer.
    BatchNorm would do, but it fails on one image per batch and makes images depend on their batch
    mates. Here training and testing alike use running moments, shared across ranks.

    Args:
        momentum: One image's weight in the moments, so that any batch size gives the same memory.
        variance_floor: Keeps bins that never fill from being divided by zero.
        limit: Bounds the output, for the image that does fill such a bin.
    """

    mean: Tensor
    variance: Tensor
    images: Tensor

    def __init__(
        self, size: int, momentum: float = 1e-3, variance_floor: float = 1e-5, limit: float = 5.0
    ) -> None:
        super().__init__()
        self.momentum, self.variance_floor, self.limit = momentum, variance_floor, limit
        self.register_buffer('mean', torch.zeros(size))
        self.register_buffer('variance', torch.ones(size))
        self.register_buffer('images', torch.zeros((), dtype=torch.long))

    def forward(self, statistics: Tensor) -> Tensor:
        if self.training:
            self._update(statistics.detach())
        scale = (self.variance + self.variance_floor).rsqrt()
        return ((statistics - self.mean) * scale).clamp(-self.limit, self.limit)

    def _update(self, statistics: Tensor) -> None:
        # An overflowed fp16 step is skipped by the optimiser; it must not poison the moments.
        finite = statistics.isfinite().all(1, keepdim=True)
        offsets = torch.where(finite, statistics - self.mean, 0)
        sums = torch.stack([finite.expand_as(offsets).to(offsets), offsets, offsets.square()]).sum(
            1
        )
        all_reduce(sums)
        count = sums[0, 0]
        self.images += count.long()
        # A plain average until the momentum takes over, so the initial values leave no trace.
        share = torch.maximum(count / self.images.clamp(min=1), 1 - (1 - self.momentum) ** count)
        shift, squares = sums[1:] / count.clamp(min=1)
        self.variance.lerp_(squares, share).sub_((share * shift).square()).clamp_(min=0)
        self.mean += share * shift
