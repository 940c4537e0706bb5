"""The histogram's kernels in plain torch, for a GPU on which Triton does not work.

They take one bin at a time, so that the (N, K, B, P) votes never exist here either.

Shapes: N images, K classes, B bins, P samples.
"""

import torch
from torch import Tensor

from histnet_mm.ops.histogram_reference import histogram_reference


def forward(scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None) -> Tensor:
    """Map contiguous scores (N, K, P) and a uint8 mask (N, P) to the histogram (N, K, B)."""
    valid = None if mask is None else mask.bool()
    bins = zip(centers.split(1, dim=1), slopes.split(1, dim=1), strict=True)
    return torch.cat([histogram_reference(scores, *one_bin, valid) for one_bin in bins], dim=2)


def backward(
    grad: Tensor, scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return the gradients of the scores (N, K, P) and of the centers and slopes (2, K, B)."""
    valid = torch.ones_like(scores[:, :1], dtype=torch.bool) if mask is None else mask[:, None] != 0
    grad_votes = grad / valid.sum(2, keepdim=True).clamp(min=1)
    grad_scores = torch.zeros_like(scores, dtype=grad.dtype)
    grad_bins = grad.new_empty(2, *centers.shape)
    for b in range(centers.shape[1]):
        center, slope, grad_vote = centers[:, b, None], slopes[:, b, None], grad_votes[..., b, None]
        offsets = torch.where(valid, scores - center, 0)
        offsets = torch.where(offsets.abs() * slope >= 1, 0, offsets)
        pulls = offsets.sign() * (grad_vote * slope)
        grad_scores -= pulls
        grad_bins[0, :, b] = pulls.sum((0, 2))
        grad_bins[1, :, b] = -(grad_vote * offsets.abs()).sum((0, 2))
    return grad_scores, grad_bins
