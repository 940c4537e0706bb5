"""Each kernel on the device, against its reference on the CPU."""

from collections.abc import Callable
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.testing import assert_close

from histnet_mm import ops
from histnet_mm.mmcv_ops import compiled
from histnet_mm.ops import histogram_torch, upsampled_torch
from histnet_mm.ops.compilers import triton_works
from histnet_mm.ops.histogram_reference import histogram_reference

HISTOGRAMS = [
    ((2, 33, 65, 70), torch.float32, False),
    ((3, 5, 97, 45), torch.bfloat16, True),
    ((2, 3, 64), torch.float16, True),
    ((2, 1, 1), torch.float32, False),
    ((0, 3, 4), torch.float32, True),
]
LOSSES = [(33, (16, 16), (64, 80)), (150, (9, 7), (33, 25)), (2, (1, 9), (5, 3))]


def outcome(function: Callable, tensors: list[Tensor], device: str) -> list[Tensor]:
    """Return the output and the gradients of an uneven sum of it, on the CPU."""
    inputs = [tensor.detach().to(device) for tensor in tensors]
    leaves = [tensor.requires_grad_() for tensor in inputs if tensor.is_floating_point()]
    output, found = function(*inputs), []
    if output.requires_grad:
        pulls = torch.arange(output.numel()).cos().view(output.shape).to(output)
        found = torch.autograd.grad(output, leaves, pulls, materialize_grads=True)
    return [tensor.detach().cpu() for tensor in (output, *found)]


def compare(function: Callable, reference: Callable, tensors: list[Tensor], device: str) -> None:
    """Allow a small share of each tensor's largest value, as the order of the sums differs."""
    pairs = outcome(function, tensors, device), outcome(reference, tensors, 'cpu')
    for actual, expected in zip(*pairs, strict=True):
        share = 1e-2 if actual.dtype in (torch.float16, torch.bfloat16) else 1e-4
        largest = float(expected.abs().max()) if expected.numel() else 0
        slack = share * largest + 1e-7 if actual.is_floating_point() else 0
        assert_close(actual, expected, rtol=0, atol=slack)


def in_256ths(*shape: int) -> Tensor:
    """These are exact in every type, so no rounding moves a score across a vote's kink."""
    return torch.randint(256, shape) / 256


def histogram_inputs(shape: tuple[int, ...], dtype: torch.dtype, masked: bool) -> list[Tensor]:
    bins = in_256ths(shape[1], 6), 1 + 4 * in_256ths(shape[1], 6)
    mask = [torch.rand(shape[0], *shape[2:]) < 0.7] if masked else []
    return [in_256ths(*shape).to(dtype), *bins, *mask]


def loss_inputs(classes: int, small: tuple[int, int], large: tuple[int, int]) -> list[Tensor]:
    labels = torch.randint(classes, (2, *large))
    labels[torch.rand(labels.shape) < 0.2] = 255
    return [3 * torch.randn(2, classes, *small), labels]


def fused_loss(logits: Tensor, labels: Tensor) -> Tensor:
    weights = torch.linspace(0.5, 2, logits.shape[1], device=logits.device)
    return ops.fused_cross_entropy(logits, labels, weights)[0]


def upsampled(logits: Tensor, labels: Tensor) -> Tensor:
    return F.interpolate(logits.double(), labels.shape[1:], mode='bilinear')


def plain_loss(logits: Tensor, labels: Tensor) -> Tensor:
    weights = torch.linspace(0.5, 2, logits.shape[1]).double()
    full = upsampled(logits, labels)
    return F.cross_entropy(full, labels, weights, ignore_index=255, reduction='sum').float()


def compare_our_ops(device: str) -> None:
    for case in HISTOGRAMS:
        compare(ops.learnable_histogram, histogram_reference, histogram_inputs(*case), device)
    for case in LOSSES:
        logits, labels = loss_inputs(*case)
        compare(fused_loss, plain_loss, [logits, labels], device)
        best = upsampled(logits, labels).argmax(1)
        found = ops.upsampled_argmax(logits.to(device), labels.shape[1:]).cpu()
        correct = ops.fused_cross_entropy(logits.to(device), labels.to(device))[1].item()
        near_ties = 2
        assert (found != best).sum() <= near_ties, 'the argmax differs'
        assert abs(correct - (best == labels).sum()) <= near_ties, 'the accuracy differs'


def our_kernels(device: str) -> str:
    if device == 'cuda':
        assert triton_works(torch.device(device, 0)), 'Triton does not work: see the warning above'
    compare_our_ops(device)
    cases = {
        ops.learnable_histogram: histogram_inputs(*HISTOGRAMS[1]),
        fused_loss: loss_inputs(*LOSSES[0]),
    }
    for function, tensors in cases.items():
        first, second = (outcome(function, tensors, device) for _ in range(2))
        assert_close(first, second, rtol=0, atol=0)
        if device == 'cuda':
            scores, *rest = (tensor.to(device) for tensor in tensors)
            torch.cuda.set_sync_debug_mode('error')
            function(scores.requires_grad_(), *rest).sum().backward()
            torch.cuda.set_sync_debug_mode('default')
    return 'the histogram and the loss match their references, and repeat exactly'


def plain_torch(device: str) -> str:
    with (
        patch.object(ops.histogram, '_kernels', lambda device: histogram_torch),
        patch.object(ops.upsampled, '_kernels', lambda wide: upsampled_torch),
    ):
        compare_our_ops(device)
    return 'so do the paths without Triton'


def stray_label(device: str) -> str:
    logits, labels = (tensor.to(device) for tensor in loss_inputs(*LOSSES[0]))
    fused_loss(logits, labels).item()
    labels[0, 0, 0] = 254
    try:
        fused_loss(logits, labels).item()
    except (ValueError, RuntimeError) as error:
        if 'neither in' in str(error) or 'device-side assert' in str(error):
            return 'a label outside the classes stops the step'
        raise
    raise AssertionError('a label outside the classes went unnoticed')


def mmcv_ops(device: str) -> str:
    """The tests hold the stand-ins to their definitions on a CPU, so that is the reference."""
    from mmcv import ops as mmcv
    from mmcv.ops.multi_scale_deform_attn import MultiScaleDeformableAttnFunction

    def attention(values: Tensor, shapes: Tensor, *rest: Tensor) -> Tensor:
        starts = shapes.new_tensor([0, 12])
        return MultiScaleDeformableAttnFunction.apply(values, shapes, starts, *rest, 64)

    corners = 20 * in_256ths(50, 2)
    boxes = torch.cat([corners, corners + 1 + 10 * in_256ths(50, 2)], dim=1)
    rois = torch.cat([torch.randint(2, (50, 1)), boxes], dim=1)
    features, weight = torch.randn(2, 4, 16, 16), torch.randn(6, 4, 3, 3)
    offset, mask = in_256ths(2, 18, 14, 14) - 0.499, torch.rand(2, 9, 14, 14)
    levels, points = torch.tensor([[4, 3], [2, 2]]), torch.rand(2, 5, 2, 2, 3, 2)
    cases = {
        (lambda *inputs: mmcv.nms(*inputs, 0.31)[1]): [boxes, torch.randperm(50) / 50],
        (lambda maps, rois: mmcv.roi_align(maps, rois.detach(), 3, 0.5, 2)): [features, rois],
        mmcv.sigmoid_focal_loss: [torch.randn(30, 4), torch.randint(5, (30,))],
        mmcv.deform_conv2d: [features, offset, weight],
        mmcv.modulated_deform_conv2d: [features, offset, mask, weight],
        attention: [torch.randn(2, 16, 2, 4), levels, points, torch.rand(2, 5, 2, 2, 3)],
    }
    with patch.object(compiled, 'compiled_ops', lambda: None):
        for function, tensors in cases.items():
            compare(function, function, tensors, device)
    return 'NMS, RoIAlign, focal loss, and deformable convolution and attention match the CPU'


CHECKS = {
    'kernels': our_kernels,
    'plain torch': plain_torch,
    'stray label': stray_label,
    'mmcv stand-ins': mmcv_ops,
}
