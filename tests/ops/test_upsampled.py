import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from histnet_mm.ops import fused_cross_entropy, upsampled_argmax, upsampled_torch

sizes = st.tuples(st.integers(1, 9), st.integers(1, 9) | st.integers(63, 67))


@pytest.mark.parametrize('dtype', [torch.float32, torch.float64])  # Numba's path and torch's
@given(
    small=sizes,
    large=st.tuples(st.integers(1, 30), st.sampled_from([1, 5, 40, 300])),
    classes=st.integers(2, 7),
    align_corners=st.booleans(),
    spread=st.sampled_from([1, 100]),
)
def test_matches_upsampling_first(dtype, small, large, classes, align_corners, spread):
    logits = (spread * torch.randn(2, classes, *small, dtype=dtype)).requires_grad_()
    labels, weights = torch.randint(classes, (2, *large)), torch.rand(classes, dtype=dtype)
    labels[torch.rand(labels.shape) < 0.2] = 255
    full = F.interpolate(logits, large, mode='bilinear', align_corners=align_corners)
    expected = F.cross_entropy(full, labels, weights, ignore_index=255, reduction='sum')

    loss, correct = fused_cross_entropy(logits, labels, weights, 255, align_corners)

    assert_close(loss, expected, rtol=1e-4, atol=1e-4)
    gradients = [torch.autograd.grad(3 * total, logits)[0] for total in (loss, expected)]
    assert_close(*gradients, rtol=1e-3, atol=2e-3)
    assert correct == (full.argmax(1) == labels).sum()
    assert_close(upsampled_argmax(logits, large, align_corners), full.argmax(1))


def test_tiles_do_not_change_the_result(monkeypatch):
    logits, labels = torch.randn(2, 3, 4, 4).double(), torch.randint(3, (2, 17, 16))
    whole = fused_cross_entropy(logits, labels)
    monkeypatch.setattr(upsampled_torch, 'TILE_ELEMENTS', 300)
    assert_close(fused_cross_entropy(logits, labels), whole)


@pytest.mark.parametrize('dtype', [torch.float32, torch.float64])
def test_stray_labels_are_named_and_nan_shows(dtype):
    logits = torch.zeros(1, 3, 1, 1, dtype=dtype)
    with pytest.raises(ValueError, match=r'\[-1, 3\]'):
        fused_cross_entropy(logits, torch.tensor([[[0, 3, -1, 255]]]))
    logits[0, 1] = torch.nan
    assert fused_cross_entropy(logits, torch.tensor([[[0, 0]]]))[0].isnan()
