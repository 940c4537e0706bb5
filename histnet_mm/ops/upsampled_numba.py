"""The upsampled cross-entropy and argmax as fp32 CPU kernels.

A job is a strip of columns of one image, so jobs share no output. Inner loops run along a row.

Shapes: N images, K classes, h logit rows, H x W labels, S columns in a strip.
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor

from histnet_mm.ops.compilers import numba_kernel
from histnet_mm.ops.threads import run_split

STRIP = 256
# No reassociation: it would undo the rounding in _exp.
kernel = partial(numba_kernel, fastmath={'contract', 'nsz'})
f32 = np.float32


@kernel
def _exp(x: np.float32) -> np.float32:
    """Return e**x for x <= 0 to fp32 accuracy. A call to libm would stop vectorisation."""
    x = f32(-60) if x < f32(-60) else x  # keeps clear of denormals, which are slow
    shifted = x * f32(1.442695041) + f32(12582912 + 127)  # rounds x / ln 2 into the low bits
    n = shifted - f32(12582912 + 127)
    r = x - n * f32(0.693359375) + n * f32(2.12194440e-4)  # x - n ln 2, in two exact steps
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(1 / 2) + r * (f32(1 / 6) + r * series)))
    return series * np.int32(f32(shifted).view(np.int32) << 23).view(f32)


@kernel
def _strip(job: int, width: int) -> tuple[int, int, int]:
    image, strip = divmod(job, -(-width // STRIP))
    return image, strip * STRIP, min(strip * STRIP + STRIP, width)


@kernel
def _taps(row: np.ndarray) -> tuple[int, int, np.float32]:
    """Read a row of the interpolation matrix: its two sources and the lower one's share."""
    upper = 0
    while row[upper] == 0:
        upper += 1
    lower = min(upper + 1, len(row) - 1)
    return upper, lower, row[lower] if lower != upper else f32(0)


@kernel
def _upsample_row(
    upper: np.ndarray,
    lower: np.ndarray,
    share: np.float32,
    left: int,
    logits: np.ndarray,
    peaks: np.ndarray,
    best: np.ndarray,
) -> None:
    """Blend two rows (K, W) into logits (K, S), noting each column's peak and best class."""
    columns = len(peaks)
    peaks[:] = -np.inf
    best[:] = 0
    for k in range(len(logits)):
        above, below, blend = upper[k, left:], lower[k, left:], logits[k]
        index = np.int32(k)
        for x in range(columns):
            logit = above[x] + share * (below[x] - above[x])
            blend[x] = logit
            peak, leader = peaks[x], best[x]
            best[x] = index if logit > peak else leader
            peaks[x] = max(logit, peak)


@kernel
def _cross_entropy(
    start: int,
    stop: int,
    wide: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    ignore_index: int,
    grad: np.ndarray,
    totals: np.ndarray,
) -> None:
    classes, width = wide.shape[2:]
    for job in range(start, stop):
        n, left, right = _strip(job, width)
        columns = right - left
        logits = np.empty((classes, columns), f32)
        peaks, sums, scales = np.empty(columns, f32), np.empty(columns, f32), np.empty(columns, f32)
        margins, best = np.empty(columns, f32), np.empty(columns, np.int32)
        loss, correct, strays = 0.0, 0, 0
        for y in range(len(rows)):
            upper, lower, share = _taps(rows[y])
            _upsample_row(wide[n, upper], wide[n, lower], share, left, logits, peaks, best)
            targets = labels[n, y, left:right]
            for x in range(columns):
                margins[x] = peaks[x] - logits[min(max(targets[x], 0), classes - 1), x]
            sums[:] = 0
            for k in range(classes):
                row = logits[k]
                for x in range(columns):
                    row[x] = _exp(row[x] - peaks[x])
                    sums[x] += row[x]
            scales[:] = 0
            for x in range(columns):
                target = targets[x]
                if target == ignore_index:
                    continue
                if not 0 <= target < classes:
                    strays += 1
                    continue
                loss += weights[target] * (np.log(sums[x]) + margins[x])
                correct += best[x] == target
                logits[target, x] -= sums[x]  # softmax minus one-hot, once scaled
                scales[x] = weights[target] / sums[x]
            for source, part in ((upper, f32(1) - share), (lower, share)):
                for k in range(classes):
                    row, grad_row = logits[k], grad[n, source, k, left:]
                    for x in range(columns):
                        grad_row[x] += part * scales[x] * row[x]
        totals[job, 0], totals[job, 1], totals[job, 2] = loss, correct, strays


@kernel
def _argmax(start: int, stop: int, wide: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    classes, width = wide.shape[2:]
    for job in range(start, stop):
        n, left, right = _strip(job, width)
        logits = np.empty((classes, right - left), f32)
        peaks, best = np.empty(right - left, f32), np.empty(right - left, np.int32)
        for y in range(len(rows)):
            upper, lower, share = _taps(rows[y])
            _upsample_row(wide[n, upper], wide[n, lower], share, left, logits, peaks, best)
            for x in range(right - left):
                out[n, y, left + x] = best[x]


def _jobs_and_elements(wide: Tensor, rows: Tensor) -> tuple[int, int]:
    images, _, classes, width = wide.shape
    return images * -(-width // STRIP), images * len(rows) * classes * width


def cross_entropy(
    wide: Tensor, rows: Tensor, labels: Tensor, weights: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the gradient, the summed loss, and the counts of correct pixels and stray labels."""
    jobs, elements = _jobs_and_elements(wide, rows)
    grad, totals = torch.zeros_like(wide), torch.empty(jobs, 3, dtype=torch.float64)
    inputs = [tensor.contiguous().numpy(force=True) for tensor in (wide, rows, labels, weights)]
    run_split(_cross_entropy, jobs, elements, *inputs, ignore_index, grad.numpy(), totals.numpy())
    loss, correct, strays = totals.sum(0)
    return grad, loss.float(), correct.long(), strays.long()


def argmax(wide: Tensor, rows: Tensor) -> Tensor:
    """Return each full-size pixel's best class, (N, H, W)."""
    best = torch.empty(len(wide), len(rows), wide.shape[3], dtype=torch.int64)
    run_split(_argmax, *_jobs_and_elements(wide, rows), wide.numpy(), rows.numpy(), best.numpy())
    return best
