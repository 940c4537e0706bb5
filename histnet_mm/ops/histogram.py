"""The learnable histogram of Wang et al., ECCV 2016, as one fused op.

Shapes: N images, K classes, B bins, * any number of sample dimensions.
"""

from functools import cache
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn

from histnet_mm.ops import histogram_torch
from histnet_mm.ops.compilers import triton_works
from histnet_mm.ops.histogram_reference import flatten_samples, histogram_reference, sum_dtype


def learnable_histogram(
    scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None = None
) -> Tensor:
    """Return each image's soft histogram of each class's scores.

    A sample votes ``max(0, 1 - |score - center| * slope)`` for a bin, and the bin is the mean vote
    of the image's valid samples. Backward recomputes the votes, so only the inputs are kept.

    Args:
        scores: (N, K, *), of any floating type and memory layout.
        centers: (K, B) bin centres.
        slopes: (K, B) reciprocals of the bins' half-widths.
        mask: (N, *) booleans, True for the samples that vote. By default all do.

    Returns:
        (N, K, B) in fp32, or fp64 for fp64 scores. An image with no valid sample gives zeros.
        A valid NaN score makes its class's bins NaN.
    """
    if not scores.is_floating_point():
        raise TypeError(f'scores must be floating point, not {scores.dtype}')
    if centers.ndim != 2 or centers.shape != slopes.shape or scores.shape[1:2] != centers.shape[:1]:
        raise ValueError(
            f'expected scores (N, K, *) with centers and slopes (K, B), got {tuple(scores.shape)}, '
            f'{tuple(centers.shape)} and {tuple(slopes.shape)}'
        )
    if mask is not None and (
        mask.dtype != torch.bool or mask.shape != scores.shape[:1] + scores.shape[2:]
    ):
        raise ValueError(
            f'scores {tuple(scores.shape)} need a boolean mask (N, *), '
            f'got {mask.dtype} {tuple(mask.shape)}'
        )
    if not (scores.is_cpu or scores.is_cuda) or torch.compiler.is_exporting():
        return histogram_reference(scores, centers, slopes, mask)
    return torch.ops.histnet_mm.histogram.default(scores, centers, slopes, mask)


class LearnableHistogram(nn.Module):
    """Hold the bins of :func:`learnable_histogram`. They start evenly spread over [0, 1]."""

    def __init__(self, num_classes: int, num_bins: int = 6) -> None:
        super().__init__()
        if num_bins < 2:
            raise ValueError(f'num_bins must be at least 2, got {num_bins}')
        self.centers = nn.Parameter(torch.empty(num_classes, num_bins))
        self.slopes = nn.Parameter(torch.empty(num_classes, num_bins))
        self.reset_parameters()

    @torch.no_grad()
    def reset_parameters(self) -> None:
        # The paper's "width 0.2" is a half-width. Taken as Eq. 1's factor, it would give every
        # score 0.8 or more in every bin. With this slope a score's votes sum to one.
        num_bins = self.centers.shape[1]
        self.centers.copy_(torch.linspace(0, 1, num_bins))
        self.slopes.fill_(num_bins - 1)

    def forward(self, scores: Tensor, mask: Tensor | None = None) -> Tensor:
        """Map scores (N, K, *) to a histogram (N, K, B)."""
        return learnable_histogram(scores, self.centers, self.slopes, mask)

    def extra_repr(self) -> str:
        return 'num_classes={}, num_bins={}'.format(*self.centers.shape)


@cache
def _kernels(device: torch.device) -> ModuleType:
    """Import on first use: either compiler takes a second to load."""
    if device.type == 'cpu':
        from histnet_mm.ops import histogram_numba

        return histogram_numba
    if triton_works(device):
        from histnet_mm.ops import histogram_triton

        return histogram_triton
    return histogram_torch


def _kernel_inputs(
    scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    dtype = sum_dtype(scores)
    if scores.is_cpu:  # Numba has no half types; Triton widens them as it loads
        scores = scores.to(dtype)
    if mask is not None:
        mask = flatten_samples(mask.contiguous(), 1).view(torch.uint8)
    scores = flatten_samples(scores.contiguous(), 2)
    return scores, centers.to(dtype).contiguous(), slopes.to(dtype).contiguous(), mask


def _forward(scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None) -> Tensor:
    return _kernels(scores.device).forward(*_kernel_inputs(scores, centers, slopes, mask))


def _backward(
    grad: Tensor, scores: Tensor, centers: Tensor, slopes: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor]:
    inputs = _kernel_inputs(scores, centers, slopes, mask)
    grad_scores, grad_bins = _kernels(scores.device).backward(grad.contiguous(), *inputs)
    return grad_scores.view_as(scores).to(scores.dtype), grad_bins


def _forward_shapes(scores: Tensor, centers: Tensor, *_: Tensor | None) -> Tensor:
    return scores.new_empty(scores.shape[0], *centers.shape, dtype=sum_dtype(scores))


def _backward_shapes(grad: Tensor, scores: Tensor, *_: Tensor | None) -> tuple[Tensor, Tensor]:
    return scores.new_empty(scores.shape), grad.new_empty(2, *grad.shape[1:])


class _Autograd(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> Tensor:
        ctx.save_for_backward(*inputs)
        with torch._C._AutoDispatchBelowAutograd():
            return torch.ops.histnet_mm.histogram.default(*inputs)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise RuntimeError('learnable_histogram has no second derivative')
        grad_scores, grad_bins = torch.ops.histnet_mm.histogram_backward.default(
            grad, *ctx.saved_tensors
        )
        return grad_scores, *grad_bins.unbind(), None


# torch.library.custom_op is the usual way, but on a head's small maps its wrappers take longer
# than the kernels.
_INPUTS = 'Tensor scores, Tensor centers, Tensor slopes, Tensor? mask'
_library = torch.library.Library('histnet_mm', 'DEF')
_library.define(f'histogram({_INPUTS}) -> Tensor', tags=torch.Tag.pt2_compliant_tag)
_library.define(f'histogram_backward(Tensor grad, {_INPUTS}) -> (Tensor, Tensor)')
_library.impl('histogram', _forward, 'CompositeExplicitAutograd')
_library.impl('histogram', _Autograd.apply, 'Autograd')
_library.impl('histogram_backward', _backward, 'CompositeExplicitAutograd')
_library.impl('histogram_backward', torch.library.fallthrough_kernel, 'Autograd')
torch.library.register_fake('histnet_mm::histogram', _forward_shapes, lib=_library)
torch.library.register_fake('histnet_mm::histogram_backward', _backward_shapes, lib=_library)
