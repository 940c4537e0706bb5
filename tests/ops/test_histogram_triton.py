"""Without a GPU: the kernels' values under Triton's interpreter, and compiling for sm_90."""

import os

import pytest
from helpers import run

triton = pytest.importorskip('triton')

INTERPRETED = """
import torch
from histnet_mm.ops import histogram_triton as kernels
from histnet_mm.ops.histogram_reference import histogram_reference

torch.manual_seed(0)
for samples, dtype, masked in [(1, torch.float32, False), (300, torch.float16, True),
                               (4100, torch.float32, True), (70, torch.float64, False)]:
    real = torch.promote_types(dtype, torch.float32)
    tensors = [torch.rand(2, 3, samples).to(dtype), torch.rand(3, 4, dtype=real),
               1 + 4 * torch.rand(3, 4, dtype=real)]
    mask = torch.rand(2, samples) < torch.tensor([[0.6], [0]]) if masked else None
    bytes_, grad = mask.view(torch.uint8) if masked else None, torch.randn(2, 3, 4, dtype=real)
    grad_scores, grad_bins = kernels.backward(grad, *tensors, bytes_)
    actual = kernels.forward(*tensors, bytes_), grad_scores, *grad_bins
    expected = histogram_reference(*(t.requires_grad_() for t in tensors), mask)
    torch.testing.assert_close(actual, (expected, *torch.autograd.grad(expected, tensors, grad)))
tensors[0].data[0, 1, 5] = torch.nan
print(kernels.forward(*(t.detach() for t in tensors), None).isnan().sum().item())
"""


def test_values_under_the_interpreter(tmp_path):
    (tmp_path / 'check.py').write_text(INTERPRETED)
    assert run(tmp_path / 'check.py', env=dict(os.environ, TRITON_INTERPRET='1')).split() == ['4']


@pytest.mark.parametrize('name', ['forward_kernel', 'backward_kernel'])
@pytest.mark.parametrize(('scores', 'mask'), [('*fp32', 'constexpr'), ('*bf16', '*u8')])
def test_compiles_for_sm_90(name, scores, mask):
    from triton.backends.compiler import GPUTarget

    from histnet_mm.ops import histogram_triton

    kernel = getattr(histogram_triton, name)
    types = dict(scores=scores, grad_scores=scores, mask=mask, classes='i32', samples='i32')
    constants = dict(BINS=6, CHUNK=histogram_triton.MAX_CHUNK)
    if mask == 'constexpr':  # a launch turns None, and any integer that is 1, into a constant
        constants |= dict(mask=None, classes=1, samples=1)
    signature = {
        n: 'constexpr' if n in constants else types.get(n, '*fp32') for n in kernel.arg_names
    }
    source = triton.compiler.ASTSource(kernel, signature, constants)
    compiled = triton.compile(source, target=GPUTarget('cuda', 90, 32))
    assert '.target sm_90' in compiled.asm['ptx']
    assert 'atom.' not in compiled.asm['ptx']  # so results repeat
