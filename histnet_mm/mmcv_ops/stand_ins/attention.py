"""Deformable attention on a GPU, by the plain-torch version that mmcv itself uses on a CPU."""

import torch
from torch import Tensor

from histnet_mm.mmcv_ops.stand_ins.precision import widened


def forward(
    values: Tensor,
    shapes: Tensor,
    _starts: Tensor,
    locations: Tensor,
    weights: Tensor,
    im2col_step: int,
) -> Tensor:
    return _attend(shapes, *widened(values, locations, weights)).to(values.dtype)


def backward(
    values: Tensor,
    shapes: Tensor,
    _starts: Tensor,
    locations: Tensor,
    weights: Tensor,
    grad_output: Tensor,
    *grads: Tensor,
    im2col_step: int,
) -> None:
    with torch.enable_grad():
        inputs = [t.detach().requires_grad_() for t in widened(values, locations, weights)]
        output = _attend(shapes, *inputs)
    found = torch.autograd.grad(output, inputs, grad_output.to(output))
    for grad, value in zip(grads, found, strict=True):
        grad.copy_(value)


def _attend(shapes: Tensor, values: Tensor, locations: Tensor, weights: Tensor) -> Tensor:
    from mmcv.ops.multi_scale_deform_attn import multi_scale_deformable_attn_pytorch

    # On the CPU, the levels' sizes cost one wait for the GPU instead of several per level.
    return multi_scale_deformable_attn_pytorch(values, shapes.cpu(), locations, weights)
