"""The upsampled cross-entropy as one fp32 CUDA kernel.

A program takes a few columns of one band: the label rows that blend the same two logit rows. It
loads those two once, and makes each label row's logits, softmax and gradient in registers.

Shapes: N images, K classes, h logit rows, H x W labels.
"""

from functools import lru_cache

import torch
import triton
import triton.language as tl
from torch import Tensor

from histnet_mm.ops import upsampled_torch

TILE = 2048  # classes times columns: about 170 of a thread's 255 registers
argmax = upsampled_torch.argmax


@triton.jit
def cross_entropy_kernel(
    wide: tl.tensor,
    rows: tl.tensor,
    band_starts: tl.tensor,
    labels: tl.tensor,
    weights: tl.tensor,
    grad: tl.tensor,
    losses: tl.tensor,
    counts: tl.tensor,
    bands: int,
    classes: int,
    height: int,
    width: int,
    ignore_index: int,
    CLASSES: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    program = tl.program_id(0).to(tl.int64)
    strips = (width + COLUMNS - 1) // COLUMNS
    image, band = program // strips // bands, program // strips % bands
    next_band = tl.minimum(band + 1, bands - 1)
    x = (program % strips).to(tl.int32) * COLUMNS + tl.arange(0, COLUMNS)
    k = tl.arange(0, CLASSES)[:, None]
    tile, inside = k * width + x[None, :], (k < classes) & (x[None, :] < width)
    upper_start = (image * bands + band) * classes * width
    lower_start = (image * bands + next_band) * classes * width
    upper = tl.load(wide + upper_start + tile, inside, other=0)
    rise = tl.load(wide + lower_start + tile, inside, other=0) - upper

    grad_upper, grad_lower = tl.zeros_like(upper), tl.zeros_like(upper)
    loss = tl.zeros([COLUMNS], tl.float32)
    correct, strays = tl.zeros([COLUMNS], tl.int32), tl.zeros([COLUMNS], tl.int32)
    y, stop = tl.load(band_starts + band), tl.load(band_starts + band + 1)
    while y < stop:
        label = tl.load(labels + (image * height + y) * width + x, x < width, other=0)
        scored = (x < width) & (label != ignore_index)
        valid = scored & (label >= 0) & (label < classes)
        target = tl.where(valid, label, 0).to(tl.int32)
        weight = tl.load(weights + target, valid, other=0)
        share = tl.where(next_band == band, 0, tl.load(rows + y * bands + next_band))

        logits = tl.where(k < classes, upper + share * rise, -float('inf'))
        peak, best = tl.max(logits, 0, return_indices=True)
        logits -= peak[None, :]
        exponentials, is_target = tl.exp(logits), k == target[None, :]
        total = tl.sum(exponentials, 0)
        surprise = tl.log(total) - tl.sum(tl.where(is_target, logits, 0), 0)
        loss += tl.where(valid, weight * surprise, 0)
        correct += (valid & (best == target)).to(tl.int32)
        strays += (scored != valid).to(tl.int32)

        grad_logits = exponentials * (weight / total)[None, :]
        grad_logits -= tl.where(is_target, weight[None, :], 0)
        grad_upper += (1 - share) * grad_logits
        grad_lower += share * grad_logits
        y += 1

    # Only two bands add to any element, and to zero, so the sum is the same in either order.
    tl.atomic_add(grad + upper_start + tile, grad_upper, inside, sem='relaxed')
    tl.atomic_add(grad + lower_start + tile, grad_lower, inside, sem='relaxed')
    tl.store(losses + program, tl.sum(loss))
    tl.atomic_add(counts, tl.sum(correct).to(tl.int64), sem='relaxed')
    tl.atomic_add(counts + 1, tl.sum(strays).to(tl.int64), sem='relaxed')


@lru_cache(maxsize=64)  # by identity: the matrices are cached too
def _band_starts(rows: Tensor) -> Tensor:
    """Return the first label row of each band, then H, given the (H, h) interpolation matrix."""
    upper_taps = (rows != 0).int().argmax(1)
    return torch.searchsorted(upper_taps, torch.arange(rows.shape[1] + 1, device=rows.device))


def tile_shape(classes: int) -> tuple[int, int]:
    padded = max(2, triton.next_power_of_2(classes))
    return padded, min(max(TILE // padded, 2), 128)


def cross_entropy(
    wide: Tensor, rows: Tensor, labels: Tensor, weights: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the gradient, the summed loss, and the counts of correct pixels and stray labels."""
    images, bands, classes, width = wide.shape
    tile = tile_shape(classes)
    programs = images * bands * triton.cdiv(width, tile[1])
    inputs = wide.contiguous(), rows, _band_starts(rows), labels.contiguous(), weights.contiguous()
    grad, losses, counts = wide.new_zeros(wide.shape), wide.new_empty(programs), labels.new_zeros(2)
    sizes = bands, classes, len(rows), width
    with torch.cuda.device_of(wide):
        cross_entropy_kernel[(programs,)](
            *inputs, grad, losses, counts, *sizes, ignore_index, *tile
        )
    return grad, losses.sum(), counts[0], counts[1]
