"""The histogram's CPU kernels.

Each takes a block of one class's scores, small enough for the L1 cache, and runs over it once per
bin. So memory is read once, and every inner loop is a plain reduction that LLVM vectorises.

Shapes: N images, K classes, B bins, P samples. A row is one (image, class) pair.
"""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor

from histnet_mm.ops.compilers import numba_kernel
from histnet_mm.ops.threads import run_split

BLOCK = 2048
# Not fastmath=True: that assumes there is no NaN, and a NaN score must show in the output.
kernel = partial(numba_kernel, fastmath={'reassoc', 'contract', 'nsz'})


@kernel
def _count(mask: np.ndarray | None, image: int, samples: int) -> int:
    if mask is None:
        return max(samples, 1)
    valid, count = mask[image], 0
    for i in range(samples):
        count += valid[i] != 0
    return max(count, 1)


@kernel
def _forward(
    start: int,
    stop: int,
    scores: np.ndarray,
    centers: np.ndarray,
    slopes: np.ndarray,
    mask: np.ndarray | None,
    histogram: np.ndarray,
) -> None:
    _, classes, samples = scores.shape
    zero, one = scores.dtype.type(0), scores.dtype.type(1)
    totals = np.empty(centers.shape[1], np.float64)
    count = 1
    for row in range(start, stop):
        n, k = divmod(row, classes)
        if k == 0 or row == start:
            count = _count(mask, n, samples)
        totals[:] = 0
        for first in range(0, samples, BLOCK):
            block = scores[n, k, first : first + BLOCK]
            if mask is not None:
                valid = mask[n, first : first + BLOCK]
            for b in range(len(totals)):
                center, slope, total = centers[k, b], slopes[k, b], zero
                for i in range(len(block)):
                    vote = one - abs(block[i] - center) * slope
                    vote = zero if vote < zero else vote
                    if mask is not None:
                        vote = vote if valid[i] else zero
                    total += vote
                totals[b] += total
        for b in range(len(totals)):
            histogram[n, k, b] = totals[b] / count


@kernel
def _backward(
    start: int,
    stop: int,
    grad: np.ndarray,
    scores: np.ndarray,
    centers: np.ndarray,
    slopes: np.ndarray,
    mask: np.ndarray | None,
    grad_scores: np.ndarray,
    grad_bins: np.ndarray,
) -> None:
    _, classes, samples = scores.shape
    real = scores.dtype.type
    zero, one = real(0), real(1)
    count = 1
    for row in range(start, stop):
        n, k = divmod(row, classes)
        if k == 0 or row == start:
            count = _count(mask, n, samples)
        for first in range(0, samples, BLOCK):
            block = scores[n, k, first : first + BLOCK]
            grad_block = grad_scores[n, k, first : first + BLOCK]
            grad_block[:] = zero
            if mask is not None:
                valid = mask[n, first : first + BLOCK]
            for b in range(centers.shape[1]):
                center, slope, grad_vote = centers[k, b], slopes[k, b], grad[n, k, b] / real(count)
                pull, signs, distances = grad_vote * slope, zero, zero
                for i in range(len(block)):
                    offset = block[i] - center
                    distance = zero if abs(offset) * slope >= one else abs(offset)
                    if mask is not None:
                        distance = distance if valid[i] else zero
                    sign = math.copysign(one, offset) if distance > zero else zero
                    grad_block[i] -= sign * pull
                    signs += sign
                    distances += distance
                grad_bins[0, n, k, b] += pull * signs
                grad_bins[1, n, k, b] -= grad_vote * distances


def _arrays(*tensors: Tensor | None) -> list[np.ndarray | None]:
    return [None if tensor is None else tensor.numpy(force=True) for tensor in tensors]


def forward(scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None) -> Tensor:
    """Map contiguous scores (N, K, P) and a uint8 mask (N, P) to the histogram (N, K, B)."""
    images, classes, _ = scores.shape
    histogram = scores.new_empty(images, *centers.shape)
    arrays = _arrays(scores, centers, slopes, mask, histogram)
    run_split(_forward, images * classes, scores.numel(), *arrays)
    return histogram


def backward(
    grad: Tensor, scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return the gradients of the scores (N, K, P) and of the centers and slopes (2, K, B)."""
    grad_scores = torch.empty_like(scores)
    grad_bins = scores.new_zeros(2, *grad.shape)  # per image, so that no two threads share a sum
    arrays = _arrays(grad, scores, centers, slopes, mask, grad_scores, grad_bins)
    run_split(_backward, scores.shape[0] * scores.shape[1], scores.numel(), *arrays)
    return grad_scores, grad_bins.sum(1)
