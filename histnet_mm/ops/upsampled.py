"""Cross-entropy and argmax of bilinearly upsampled logits that never exist at full size.

Bilinear upsampling is separable. One small matrix product widens the logits; a kernel then makes
a few full rows at a time and is done with them while they are in cache.

Shapes: N images, K classes, h x w logits, H x W labels. Widened logits are (N, h, K, W).
"""

from functools import lru_cache
from types import ModuleType
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.autograd.function import once_differentiable

from histnet_mm.ops import upsampled_torch
from histnet_mm.ops.compilers import triton_works
from histnet_mm.ops.histogram_reference import sum_dtype

WIDEST_PRODUCT = 64
"""The product's cost grows with the logits' width. Past this, a CPU interpolates faster."""
MOST_TRITON_CLASSES = 1024
"""The Triton kernel holds all classes of a few columns in registers."""


def fused_cross_entropy(
    logits: Tensor,
    labels: Tensor,
    class_weights: Tensor | None = None,
    ignore_index: int = 255,
    align_corners: bool = False,
) -> tuple[Tensor, Tensor]:
    """Score logits (N, K, h, w), upsampled bilinearly, against labels (N, H, W).

    Returns:
        The cross-entropy summed over the pixels that are not ignored, each weighted by its class,
        and how many of those pixels the logits classify correctly.

    Raises:
        ValueError: For a label that is neither a class nor ``ignore_index``. On CUDA that is a
            device-side assertion instead, as in torch's own loss, so that the host never waits.
    """
    if logits.ndim != 4 or labels.ndim != 3 or len(logits) != len(labels):
        raise ValueError(
            f'expected logits (N, K, h, w) and labels (N, H, W), '
            f'got {tuple(logits.shape)} and {tuple(labels.shape)}'
        )
    classes = logits.shape[1]
    wide, rows = _widen(logits, labels.shape[1:], align_corners)
    weights = wide.new_ones(classes) if class_weights is None else class_weights.to(wide)
    if weights.shape != (classes,):
        raise ValueError(f'{classes} classes, but class weights of shape {tuple(weights.shape)}')
    loss, correct, strays = _CrossEntropy.apply(wide, rows, labels.long(), weights, ignore_index)
    fault = f'are neither in 0..{classes - 1} nor {ignore_index}'
    if strays.is_cuda:
        torch._assert_async(strays == 0, f'some labels {fault}')
    elif strays:
        values = [v for v in labels.unique().tolist() if v != ignore_index and not 0 <= v < classes]
        raise ValueError(f'labels {values} {fault}')
    return loss, correct


@torch.no_grad()
def upsampled_argmax(logits: Tensor, size: tuple[int, ...], align_corners: bool = False) -> Tensor:
    """Return the best class (N, H, W) of logits (N, K, h, w) resized bilinearly to ``size``."""
    wide, rows = _widen(logits, size, align_corners)
    return _kernels(wide).argmax(wide, rows)


@lru_cache(maxsize=64)
@torch.inference_mode(False)  # the cached matrix must serve training too
def _interpolation(
    source: int, target: int, align_corners: bool, dtype: torch.dtype, device: torch.device
) -> Tensor:
    """Return the (target, source) matrix of torch's own linear interpolation."""
    identity = torch.eye(source, dtype=dtype, device=device)[None]
    matrix = F.interpolate(identity, target, mode='linear', align_corners=align_corners)
    return matrix[0].T.contiguous()


def _widen(logits: Tensor, size: tuple[int, ...], align_corners: bool) -> tuple[Tensor, Tensor]:
    """Return the widened logits and the (H, h) matrix that would finish the upsampling."""
    wide = logits.to(sum_dtype(logits)).transpose(1, 2).contiguous()
    options = align_corners, wide.dtype, wide.device
    source, target = logits.shape[3], size[1]
    with torch.autocast(wide.device.type, enabled=False):
        if source != target and source > WIDEST_PRODUCT and wide.is_cpu:
            rows = F.interpolate(wide.flatten(0, 1), target, None, 'linear', align_corners)
            wide = rows.unflatten(0, wide.shape[:2])
        elif source != target:
            wide = F.linear(wide, _interpolation(source, target, *options))
    return wide, _interpolation(logits.shape[2], size[0], *options)


def _kernels(wide: Tensor) -> ModuleType:
    if wide.is_cpu and wide.dtype == torch.float32:
        from histnet_mm.ops import upsampled_numba

        return upsampled_numba
    fits = wide.dtype == torch.float32 and wide.shape[2] <= MOST_TRITON_CLASSES
    if wide.is_cuda and fits and triton_works(wide.device):
        from histnet_mm.ops import upsampled_triton

        return upsampled_triton
    return upsampled_torch


class _CrossEntropy(torch.autograd.Function):
    """Take the gradient together with the loss, while each row's softmax is at hand."""

    @staticmethod
    def forward(
        ctx: Any, wide: Tensor, rows: Tensor, labels: Tensor, weights: Tensor, ignore_index: int
    ) -> tuple[Tensor, ...]:
        with torch.autocast(wide.device.type, enabled=False):
            grad, *totals = _kernels(wide).cross_entropy(wide, rows, labels, weights, ignore_index)
        ctx.save_for_backward(grad)
        ctx.mark_non_differentiable(*totals[1:])
        return tuple(totals)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_loss: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        return ctx.saved_tensors[0] * grad_loss, None, None, None, None
