"""Without a GPU: the kernel's values under Triton's interpreter, and compiling it for GPUs."""

import os

import pytest
from helpers import run

triton = pytest.importorskip('triton')

INTERPRETED = """
import torch
import torch.nn.functional as F
from histnet_mm.ops import fused_cross_entropy, upsampled, upsampled_triton

upsampled._kernels = lambda wide: upsampled_triton
torch.manual_seed(0)
for classes, small, large, align_corners, ignore_index, spread in [
    (1, (1, 1), (1, 1), False, 255, 1), (2, (1, 3), (4, 130), False, 255, 100),
    (5, (3, 4), (11, 9), False, 0, 1), (33, (4, 2), (10, 20), True, -100, 1),
    (3, (7, 6), (3, 6), False, 255, 1), (150, (3, 3), (3, 5), True, 255, 1),
]:
    logits = (spread * torch.randn(2, classes, *small)).requires_grad_()
    labels = torch.randint(classes, (2, *large[::-1])).transpose(1, 2)
    labels[torch.rand(labels.shape) < 0.2] = ignore_index
    weights = torch.rand(classes, 2)[:, 0]
    full = F.interpolate(logits, large, mode='bilinear', align_corners=align_corners)
    expected = F.cross_entropy(full, labels, weights, ignore_index=ignore_index, reduction='sum')
    loss, correct = fused_cross_entropy(logits, labels, weights, ignore_index, align_corners)
    found = [(total, *torch.autograd.grad(3 * total, logits)) for total in (loss, expected)]
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-3)
    assert correct == ((full.argmax(1) == labels) & (labels != ignore_index)).sum()

logits = torch.zeros(1, 3, 1, 1)
try:
    fused_cross_entropy(logits, torch.tensor([[[0, 3, -1, 255, 2**32]]]))
except ValueError as error:
    print(error)
print(fused_cross_entropy(logits, torch.tensor([[[0, 0, 1]]]))[1].item())  # a tie goes to class 0
logits[0, 1] = torch.nan
print(fused_cross_entropy(logits, torch.tensor([[[0, 0]]]))[0].item())
"""


def test_values_under_the_interpreter(tmp_path):
    (tmp_path / 'check.py').write_text(INTERPRETED)
    printed = run(tmp_path / 'check.py', env=dict(os.environ, TRITON_INTERPRET='1')).splitlines()
    assert printed == ['labels [-1, 3, 4294967296] are neither in 0..2 nor 255', '2', 'nan']


@pytest.mark.parametrize(('classes', 'architecture'), [(1, 75), (33, 80), (1024, 90)])
def test_compiles(classes, architecture):
    from triton.backends.compiler import GPUTarget

    from histnet_mm.ops.upsampled_triton import cross_entropy_kernel as kernel
    from histnet_mm.ops.upsampled_triton import tile_shape

    integers = dict.fromkeys(['bands', 'classes', 'height', 'width', 'ignore_index'], 'i32')
    types = integers | dict.fromkeys(['band_starts', 'labels', 'counts'], '*i64')
    constants = dict(zip(['CLASSES', 'COLUMNS'], tile_shape(classes), strict=True))
    if classes == 1:  # a launch turns any integer that is 1 into a constant
        constants |= dict.fromkeys(integers, 1)
    signature = {
        n: 'constexpr' if n in constants else types.get(n, '*fp32') for n in kernel.arg_names
    }
    source = triton.compiler.ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, target=GPUTarget('cuda', architecture, 32))
    assert f'.target sm_{architecture}' in compiled.asm['ptx']
    assert '.f64' not in compiled.asm['ptx']  # which is many times slower on most GPUs
