"""Deformable convolution, plain (DCN) and modulated (DCNv2), on torchvision's kernels.

Arguments that start with an underscore are scratch space for mmcv's own kernels.
"""

import math
from typing import Any

import torch
import torch.nn.functional as F
import torchvision  # noqa: F401 (registers its kernels)
from torch import Tensor

from histnet_mm.mmcv_ops.stand_ins.precision import widened

# mmcv's names for torchvision's stride, padding, dilation, groups and offset groups.
PLAIN = 'dH dW padH padW dilationH dilationW group deformable_group'.split()
MODULATED = 'stride_h stride_w pad_h pad_w dilation_h dilation_w group deformable_group'.split()


def forward(
    features: Tensor, weight: Tensor, offset: Tensor, output: Tensor, *_: Tensor, **options: int
) -> None:
    arguments = _arguments(output, features, weight, offset, None, None, PLAIN, options)
    output.copy_(torch.ops.torchvision.deform_conv2d(*arguments))


def backward_input(
    features: Tensor,
    offset: Tensor,
    grad_output: Tensor,
    grad_features: Tensor,
    grad_offset: Tensor,
    weight: Tensor,
    _columns: Tensor,
    **options: int,
) -> None:
    grads = _gradients(grad_output, features, weight, offset, None, None, PLAIN, options)
    grad_features.copy_(grads[0])
    grad_offset.copy_(_refit(grads[2], grad_offset.shape))


def backward_parameters(
    features: Tensor,
    offset: Tensor,
    grad_output: Tensor,
    grad_weight: Tensor,
    *_: Tensor,
    **options: int,
) -> None:
    weight = torch.zeros_like(grad_weight)  # its gradient does not depend on its value
    grads = _gradients(grad_output, features, weight, offset, None, None, PLAIN, options)
    grad_weight.add_(grads[1], alpha=options['scale'])


def modulated_forward(
    features: Tensor,
    weight: Tensor,
    bias: Tensor,
    _ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    output: Tensor,
    _columns: Tensor,
    **options: int,
) -> None:
    arguments = _arguments(output, features, weight, offset, mask, bias, MODULATED, options)
    output.copy_(torch.ops.torchvision.deform_conv2d(*arguments))


def modulated_backward(
    features: Tensor,
    weight: Tensor,
    bias: Tensor,
    _ones: Tensor,
    offset: Tensor,
    mask: Tensor,
    _columns: Tensor,
    grad_features: Tensor,
    grad_weight: Tensor,
    grad_bias: Tensor,
    grad_offset: Tensor,
    grad_mask: Tensor,
    grad_output: Tensor,
    **options: int,
) -> None:
    grads = _gradients(grad_output, features, weight, offset, mask, bias, MODULATED, options)
    grad_features.copy_(grads[0])
    grad_weight.copy_(grads[1])
    grad_offset.copy_(_refit(grads[2], grad_offset.shape))
    grad_mask.copy_(_refit(grads[3], grad_mask.shape))
    if options['with_bias']:
        grad_bias.copy_(grads[4])


def _arguments(
    output: Tensor,
    features: Tensor,
    weight: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    bias: Tensor | None,
    names: list[str],
    options: dict[str, int],
) -> list:
    """Return the arguments of torchvision's kernel, which wants a mask and a bias in any case."""
    modulated, size = mask is not None, output.shape[2:]
    offset = _refit(offset, (*offset.shape[:2], *size))
    if mask is None:
        mask = features.new_zeros(len(features), 1)
    else:
        mask = _refit(mask, (*mask.shape[:2], *size))
    if bias is None or not bias.numel():
        bias = features.new_zeros(len(weight))
    geometry = [options[name] for name in names]
    return [*widened(features, weight, offset, mask, bias), *geometry, modulated]


def _gradients(grad_output: Tensor, *inputs: Any) -> tuple[Tensor, ...]:
    """Return the gradients of the features, weight, offset, mask and bias."""
    arguments = _arguments(grad_output, *inputs)
    return torch.ops.torchvision._deform_conv2d_backward(*widened(grad_output), *arguments)


def _refit(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Give each image's values another shape, cutting them short or adding zeros.

    DyHead passes offsets that are larger than the output, and its published weights were trained
    with mmcv's kernel reading just the start of them.
    """
    if tensor.shape == shape:
        return tensor
    flat = tensor.flatten(1)
    return F.pad(flat, (0, math.prod(shape[1:]) - flat.shape[1])).reshape(shape)
