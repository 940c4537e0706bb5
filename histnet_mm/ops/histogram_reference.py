"""The histogram in plain torch: the test oracle, the path on other devices, what ONNX traces.

Shapes: N images, K classes, B bins, P samples.
"""

import math

import torch
from torch import Tensor


def sum_dtype(scores: Tensor) -> torch.dtype:
    """Votes are summed in fp32 at least: in bf16 a sum stops growing at 256."""
    return torch.float64 if scores.dtype == torch.float64 else torch.float32


def flatten_samples(tensor: Tensor, leading: int) -> Tensor:
    """Merge all dimensions after the leading ones, be there none or be they empty."""
    return tensor.reshape(*tensor.shape[:leading], math.prod(tensor.shape[leading:]))


def histogram_reference(
    scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None = None
) -> Tensor:
    """Compute :func:`learnable_histogram` by building all (N, K, B, P) votes."""
    dtype = sum_dtype(scores)
    samples = flatten_samples(scores, 2)[:, :, None].to(dtype)
    if mask is None:
        valid = torch.ones_like(samples[:, :1], dtype=torch.bool)
    else:
        valid = flatten_samples(mask, 1)[:, None, None]
        samples = torch.where(valid, samples, 0)  # a NaN in the padding reaches no gradient
    distances = (samples - centers[..., None].to(dtype)).abs()
    votes = (1 - distances * slopes[..., None].to(dtype)).relu()
    if mask is not None:
        votes = votes * valid
    return votes.sum(-1) / valid.sum(-1).clamp(min=1)
