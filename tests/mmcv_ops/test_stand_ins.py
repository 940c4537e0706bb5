"""Each stand-in, called through mmcv, against a slow definition and against the compiled op."""

import itertools
import math

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from histnet_mm.mmcv_ops import compiled


@pytest.fixture(scope='module', autouse=True)
def with_the_build_of_histnet_mm_setup():
    """Look in the user's own cache, which the other tests are kept from."""
    with pytest.MonkeyPatch.context() as patch:
        with pytest.MonkeyPatch.context() as environment:
            environment.delenv('XDG_CACHE_HOME')
            ops = compiled.compiled_ops() or compiled.compiled_ops.__wrapped__()
        patch.setattr(compiled, 'compiled_ops', lambda: ops)
        yield


def results(function, *tensors):
    """Return the output, and the gradients of a fixed, uneven sum of it."""
    leaves = [tensor.detach().requires_grad_() for tensor in tensors]
    output = function(*leaves)
    pulls = torch.arange(output.numel()).sin().view(output.shape).to(output)
    return output, *torch.autograd.grad(output, leaves, pulls)


def check(function, definition, *tensors, has_cpu_kernel=True):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, 'compiled_ops', lambda: None)
        actual = results(function, *tensors)
        if tensors[0].ndim == 4:
            other_layout = tensors[0].contiguous(memory_format=torch.channels_last)
            assert_close(results(function, other_layout, *tensors[1:]), actual)
    assert_close(actual, results(definition, *tensors), rtol=1e-4, atol=1e-4)
    if has_cpu_kernel and compiled.compiled_ops():
        assert_close(actual, results(function, *tensors), rtol=1e-4, atol=1e-4)


def sample(features, ys, xs, padding):
    """Read features (N, C, H, W) bilinearly at the pixel positions ys and xs (N, h, w)."""
    height, width = features.shape[2:]
    grid = torch.stack([2 * xs / (width - 1) - 1, 2 * ys / (height - 1) - 1], dim=-1)
    return F.grid_sample(features, grid, padding_mode=padding, align_corners=True)


@given(count=st.integers(0, 40), threshold=st.sampled_from([0.1, 0.33]), offset=st.integers(0, 1))
def test_nms(count, threshold, offset):
    from mmcv.ops import nms
    from mmdet.evaluation.functional import bbox_overlaps as overlaps

    corners, scores = 8 * torch.rand(count, 2), torch.rand(count)
    boxes = torch.cat([corners, corners + 1 + 4 * torch.rand(count, 2)], dim=1)
    ious = overlaps(boxes.numpy(), boxes.numpy(), use_legacy_coordinate=bool(offset))
    kept = []
    for index in scores.argsort(descending=True).tolist():
        if all(ious[index, other] <= threshold for other in kept):
            kept.append(index)
    assert nms(boxes, scores, threshold, offset)[1].tolist() == kept
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, 'compiled_ops', lambda: None)
        assert nms(boxes, scores, threshold, offset)[1].tolist() == kept


@given(ratio=st.integers(0, 2), aligned=st.booleans(), size=st.sampled_from([(1, 1), (2, 3)]))
def test_roi_align(ratio, aligned, size):
    from mmcv.ops import roi_align

    corners, images = 7 * torch.rand(4, 2), torch.tensor([[0.0], [1], [1], [0]])
    rois = torch.cat([images, corners, corners + 0.5 + 8 * torch.rand(4, 2)], dim=1)

    def positions(start, stop, bins):
        length = stop - start if aligned else max(stop - start, 1)
        points = bins * (ratio or math.ceil(length / bins))
        return start + length * (torch.arange(points) + 0.5) / points

    def definition(features):
        pooled = []
        for image, *box in rois.tolist():
            left, top, right, bottom = (0.5 * edge - 0.5 * aligned for edge in box)
            axes = positions(top, bottom, size[0]), positions(left, right, size[1])
            ys, xs = torch.meshgrid(*axes, indexing='ij')
            points = sample(features[int(image), None], ys[None], xs[None], 'border')
            pooled.append(F.adaptive_avg_pool2d(points, size))
        return torch.cat(pooled)

    def function(features):
        return roi_align(features, rois, size, 0.5, ratio, 'avg', aligned)

    check(function, definition, torch.randn(2, 3, 8, 9))


def test_roi_align_of_no_box(without_compiled_ops):
    from mmcv.ops import roi_align

    pooled, grad = results(lambda x: roi_align(x, torch.zeros(0, 5), 2), torch.ones(1, 3, 4, 4))
    assert pooled.shape == (0, 3, 2, 2) and not grad.any()


@given(gamma=st.sampled_from([0, 0.5, 2]), alpha=st.sampled_from([0.25, 0.6]))
def test_focal_loss_is_the_one_that_mmdet_uses_on_a_cpu(gamma, alpha):
    from mmdet.models.losses.focal_loss import py_sigmoid_focal_loss, sigmoid_focal_loss

    labels, options = torch.randint(5, (9,)), dict(gamma=gamma, alpha=alpha, reduction='none')
    check(
        lambda logits: sigmoid_focal_loss(logits, labels, **options),
        lambda logits: py_sigmoid_focal_loss(logits, F.one_hot(labels, 5)[:, :4], **options),
        3 * torch.randn(9, 4),
        has_cpu_kernel=False,
    )


def test_focal_loss_weighs_rows_by_label_and_stays_finite(without_compiled_ops):
    from mmcv.ops import sigmoid_focal_loss

    labels, weights = torch.tensor([0, 1]), torch.tensor([1.0, 3])
    loss, grad = results(
        lambda logits: sigmoid_focal_loss(logits, labels, 0.5, 0.25, weights, 'none'),
        torch.tensor([[200.0, -200], [200, 0]]),
    )
    assert_close(loss, 3 * torch.tensor([[0, 0], [0.75 * 200, 0.25 * 0.5**0.5 * math.log(2)]]))
    assert grad[0].tolist() == [0, 0] and grad.isfinite().all()


def deformed_convolution(features, offset, mask, weight, bias, geometry):
    """Sum a 1x1 convolution of the shifted features over the kernel's taps."""
    stride, padding, dilation, groups, offset_groups = geometry
    taps = list(itertools.product(*map(range, weight.shape[2:])))
    offset = offset.unflatten(1, (offset_groups, len(taps), 2))
    mask = mask.unflatten(1, (offset_groups, len(taps)))
    rows, columns = (torch.arange(mask.shape[3 + i]) * stride[i] - padding[i] for i in (0, 1))
    output = 0 if bias is None else bias[:, None, None]
    for tap, (i, j) in enumerate(taps):
        shifted = []
        for group, part in enumerate(features.chunk(offset_groups, dim=1)):
            ys = rows[:, None] + i * dilation[0] + offset[:, group, tap, 0]
            xs = columns + j * dilation[1] + offset[:, group, tap, 1]
            shifted.append(sample(part, ys, xs, 'zeros') * mask[:, group, tap, None])
        kernel = weight[:, :, i, j, None, None]
        output = output + F.conv2d(torch.cat(shifted, dim=1), kernel, groups=groups)
    return output


pairs = st.tuples(st.integers(1, 2), st.integers(1, 2))


@given(
    geometry=st.tuples(pairs, pairs, pairs, st.integers(1, 2), st.integers(1, 2)),
    kind=st.sampled_from(['plain', 'modulated', 'modulated with bias']),
)
def test_deformable_convolution(geometry, kind):
    from mmcv.ops import deform_conv2d, modulated_deform_conv2d

    features, weight = torch.randn(2, 4, 6, 7), torch.randn(6, 4 // geometry[3], 3, 2)
    size = F.conv2d(features, weight, None, *geometry[:4]).shape[2:]
    offset, mask = torch.randn(2, 12 * geometry[4], *size), torch.rand(2, 6 * geometry[4], *size)
    if kind == 'plain':
        check(
            lambda x, o, w: deform_conv2d(x, o, w, *geometry),
            lambda x, o, w: deformed_convolution(x, o, torch.ones_like(mask), w, None, geometry),
            *(features, offset, weight),
        )
    else:
        check(
            lambda x, o, m, w, b=None: modulated_deform_conv2d(x, o, m, w, b, *geometry),
            lambda x, o, m, w, b=None: deformed_convolution(x, o, m, w, b, geometry),
            *(features, offset, mask, weight, *([torch.randn(6)] if 'bias' in kind else [])),
        )


def test_dyhead_s_oversized_offsets_are_read_from_their_start():
    from mmcv.ops import modulated_deform_conv2d

    geometry = (1, 1), (1, 1), (1, 1), 1, 1

    def start(tensor):
        return tensor.flatten(1)[:, : tensor.shape[1] * 12].reshape(2, -1, 3, 4)

    check(
        lambda x, o, m, w: modulated_deform_conv2d(x, o, m, w, None, *geometry),
        lambda x, o, m, w: deformed_convolution(x, start(o), start(m), w, None, geometry),
        *(torch.randn(2, 2, 3, 4), torch.randn(2, 18, 6, 8), torch.rand(2, 9, 6, 8)),
        torch.randn(5, 2, 3, 3),
    )


def test_deformable_attention_s_gpu_path_is_its_cpu_path():
    from mmcv.ops import multi_scale_deform_attn as attention

    shapes, starts = torch.tensor([[4, 3], [2, 2]]), torch.tensor([0, 12])
    on_gpu = attention.MultiScaleDeformableAttnFunction.apply
    check(
        lambda values, *rest: on_gpu(values, shapes, starts, *rest, 64),
        lambda values, *rest: attention.multi_scale_deformable_attn_pytorch(values, shapes, *rest),
        *(torch.randn(2, 16, 2, 4), torch.rand(2, 5, 2, 2, 3, 2), torch.rand(2, 5, 2, 2, 3)),
        has_cpu_kernel=False,
    )


@pytest.mark.parametrize('autocast', [False, True])
def test_bf16_is_computed_in_fp32_even_beside_compiled_ops(autocast):
    from mmcv import ops

    rois, labels = torch.tensor([[0, 0.5, 1, 4, 5]]), torch.tensor([0, 2])
    cases = {
        (lambda x: ops.roi_align(x, rois, 2)): [(1, 2, 6, 6)],
        ops.modulated_deform_conv2d: [(1, 2, 5, 5), (1, 8, 4, 4), (1, 4, 4, 4), (3, 2, 2, 2)],
    }
    if not compiled.compiled_ops():  # which has no fp32 kernel for a CPU
        cases[lambda x: ops.sigmoid_focal_loss(x, labels, 2, 0.25, None, 'none')] = [(2, 2)]
    for function, shapes in cases.items():
        tensors = [torch.randn(shape).bfloat16() for shape in shapes]
        with torch.autocast('cpu', enabled=autocast):
            actual = results(function, *tensors)
        expected = results(function, *(tensor.float() for tensor in tensors))
        assert_close(actual, [value.bfloat16() for value in expected], rtol=0.02, atol=0.02)
