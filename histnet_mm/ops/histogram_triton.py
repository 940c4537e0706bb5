"""The histogram's CUDA kernels.

A program takes one chunk of one row and writes its own partial sums, which torch then adds up.
Atomic adds would save that step, but their order, and so the result, changes from run to run.

Shapes: N images, K classes, B bins, P samples. A row is one (image, class) pair.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

MAX_CHUNK = 4096


@triton.jit
def _load_chunk(
    scores: tl.tensor, mask: tl.tensor, classes: int, samples: int, CHUNK: tl.constexpr
) -> tuple:
    chunks = tl.cdiv(samples, CHUNK)
    program = tl.program_id(0).to(tl.int64)
    row = program // chunks
    columns = program % chunks * CHUNK + tl.arange(0, CHUNK)
    inside = columns < samples
    valid = inside
    if mask is not None:
        valid = tl.load(mask + row // classes * samples + columns, inside, other=0) != 0
    places = row * samples + columns
    return program, row, places, inside, valid, tl.load(scores + places, valid, other=0)


@triton.jit
def forward_kernel(
    scores: tl.tensor,
    centers: tl.tensor,
    slopes: tl.tensor,
    mask: tl.tensor,
    sums: tl.tensor,
    classes: int,
    samples: int,
    BINS: tl.constexpr,
    CHUNK: tl.constexpr,
) -> None:
    program, row, _, _, valid, chunk = _load_chunk(scores, mask, classes, samples, CHUNK)
    chunk = chunk.to(centers.dtype.element_ty)
    for b in range(BINS):
        center = tl.load(centers + row % classes * BINS + b)
        slope = tl.load(slopes + row % classes * BINS + b)
        votes = 1 - tl.abs(chunk - center) * slope
        votes = tl.where(valid, tl.where(votes < 0, 0, votes), 0)  # tl.maximum would drop a NaN
        tl.store(sums + program * BINS + b, tl.sum(votes))


@triton.jit
def backward_kernel(
    grad_votes: tl.tensor,
    scores: tl.tensor,
    centers: tl.tensor,
    slopes: tl.tensor,
    mask: tl.tensor,
    grad_scores: tl.tensor,
    grad_bins: tl.tensor,
    classes: int,
    samples: int,
    BINS: tl.constexpr,
    CHUNK: tl.constexpr,
) -> None:
    program, row, places, inside, valid, chunk = _load_chunk(scores, mask, classes, samples, CHUNK)
    chunk = chunk.to(centers.dtype.element_ty)
    grad_chunk = tl.zeros_like(chunk)
    for b in range(BINS):
        center = tl.load(centers + row % classes * BINS + b)
        slope = tl.load(slopes + row % classes * BINS + b)
        grad_vote = tl.load(grad_votes + row * BINS + b)
        offsets = tl.where(valid, chunk - center, 0)
        offsets = tl.where(tl.abs(offsets) * slope >= 1, 0, offsets)
        pull = grad_vote * slope
        pulls = tl.where(offsets > 0, pull, tl.where(offsets < 0, -pull, 0))
        grad_chunk -= pulls
        tl.store(grad_bins + program * 2 * BINS + b, tl.sum(pulls))
        tl.store(grad_bins + (program * 2 + 1) * BINS + b, -grad_vote * tl.sum(tl.abs(offsets)))
    tl.store(grad_scores + places, grad_chunk.to(grad_scores.dtype.element_ty), inside)


def _chunking(samples: int) -> tuple[int, int]:
    size = min(max(triton.next_power_of_2(samples), 128), MAX_CHUNK)
    return size, triton.cdiv(samples, size)


def _counts(mask: Tensor | None, samples: int) -> Tensor | int:
    return max(samples, 1) if mask is None else mask.sum(1).clamp(min=1)[:, None, None]


def forward(scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None) -> Tensor:
    """Map contiguous scores (N, K, P) and a uint8 mask (N, P) to the histogram (N, K, B)."""
    (images, classes, samples), bins = scores.shape, centers.shape[1]
    size, chunks = _chunking(samples)
    sums = centers.new_empty(images, classes, chunks, bins)
    with torch.cuda.device_of(scores):
        launch = forward_kernel[(images * classes * chunks,)]
        launch(scores, centers, slopes, mask, sums, classes, samples, bins, size)
    return sums.sum(2) / _counts(mask, samples)


def backward(
    grad: Tensor, scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Return the gradients of the scores (N, K, P) and of the centers and slopes (2, K, B)."""
    (images, classes, samples), bins = scores.shape, centers.shape[1]
    size, chunks = _chunking(samples)
    grads = torch.empty_like(scores), centers.new_empty(images, classes, chunks, 2, bins)
    grad_votes = grad / _counts(mask, samples)
    with torch.cuda.device_of(scores):
        launch = backward_kernel[(images * classes * chunks,)]
        launch(grad_votes, scores, centers, slopes, mask, *grads, classes, samples, bins, size)
    return grads[0], grads[1].sum((0, 2)).transpose(0, 1).contiguous()
