"""mmcv's kernels get fp32 tensors in the plain layout, whatever the model around them runs in."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from helpers import wake
from mmengine.model import BaseModel
from torch import nn
from torch.testing import assert_close

import histnet_mm.det  # noqa: F401
from histnet_mm.mmcv_ops import compiled, extension
from histnet_mm.models.islands import may_call_a_kernel
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.models.tapping import tapped

ops = pytest.importorskip('mmcv.ops')
BOXES = torch.tensor([[0.0, 1, 1, 5, 4], [0, 0, 2, 3, 6]])
# Each takes 8 channels. With it come its further inputs, and the channels that it gives.
LAYERS = dict(
    dcn=lambda: (ops.DeformConv2dPack(8, 8, 3, padding=1), [], 8),
    dcnv2=lambda: (ops.ModulatedDeformConv2dPack(8, 8, 3, padding=1), [], 8),
    sac=lambda: (ops.SAConv2d(8, 8, 3, padding=1, bias=False, use_deform=True), [], 8),
    roi_align=lambda: (ops.RoIAlign(3), [BOXES], 8),
    psa_mask=lambda: (ops.PSAMask('collect', (2, 4)), [], 42),
)
GPU_ONLY = dict(
    carafe=lambda: (ops.CARAFEPack(8, 2), [], 8),
    roi_pool=lambda: (ops.RoIPool(3), [BOXES], 8),
    deformable_pool=lambda: (ops.ModulatedDeformRoIPoolPack(3, 8, 4), [BOXES], 8),
)


class Stock(BaseModel):
    def __init__(self, layer, more_inputs, channels):
        super().__init__()
        self.first, self.layer = nn.Conv2d(3, 8, 3, padding=1), layer
        self.last, self.more_inputs = nn.Conv2d(channels, 2, 3, padding=1), more_inputs

    def forward(self, inputs, data_samples=None, mode='tensor'):
        return self.last(self.layer(self.first(inputs), *self.more_inputs))


class Ours(PrecisionMixin, Stock):
    pass


def outputs_and_gradients(model, images):
    outputs = model(images).float()
    return [outputs, *torch.autograd.grad(outputs.square().sum(), list(model.parameters()))]


@pytest.mark.parametrize(('precision', 'tolerance'), [('fp32', 1e-4), ('bf16', 0.05)])
@pytest.mark.parametrize('name', LAYERS)
def test_values_and_gradients_are_the_stock_models(name, precision, tolerance):
    if name == 'psa_mask' and compiled.compiled_ops() is None:
        pytest.skip('PSAMask needs histnet-mm setup')
    stock = wake(Stock(*LAYERS[name]()), std=0.05)
    ours, images = Ours(*LAYERS[name](), precision=precision), torch.randn(2, 3, 6, 7)
    ours.load_state_dict(stock.state_dict())
    assert ours.first.weight.is_contiguous(memory_format=torch.channels_last)
    results = (outputs_and_gradients(model, images) for model in (ours, stock))
    pairs = list(zip(*results, strict=True))
    # The offsets' gradients jump at whole pixels, so rounding can change them by any amount.
    for actual, expected in pairs if precision == 'fp32' else pairs[:1]:
        assert (actual - expected).norm() <= tolerance * expected.norm()


@pytest.mark.parametrize('half', [torch.bfloat16, torch.float16])
@pytest.mark.parametrize('name', LAYERS | GPU_ONLY)
def test_kernels_get_plain_fp32_tensors_both_ways(name, half, monkeypatch):
    calls = {}

    def kernel(name, _):
        return lambda *args, **kwargs: calls.setdefault(name, []).extend([*args, *kwargs.values()])

    monkeypatch.setattr(extension, '_choose', kernel)
    model = Ours(*(LAYERS | GPU_ONLY)[name]())
    with torch.autocast('cpu', half):
        outputs = model(torch.randn(2, 3, 6, 7))
    outputs.sum().backward()
    assert any('forward' in name for name in calls) and any('backward' in name for name in calls)
    for tensor in (
        value for values in calls.values() for value in values if torch.is_tensor(value)
    ):
        assert tensor.is_contiguous() and tensor.dtype != half


def test_layers_that_call_a_kernel_themselves_are_found():
    from mmdet import models

    assert all(map(may_call_a_kernel, [models.TOODHead, models.FocalLoss, ops.MaskedConv2d]))
    assert not any(map(may_call_a_kernel, [models.RPNHead, models.ResNet, nn.Conv2d]))


@pytest.mark.parametrize('clone', [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_uses_its_own_weights(clone):
    model, images = Ours(*LAYERS['dcnv2']()), torch.randn(1, 3, 6, 7)
    expected, layer = model(images), clone(model.layer)
    nn.init.zeros_(model.layer.weight)
    model.layer = layer
    assert_close(model(images), expected)


def test_a_tap_sees_into_an_island():
    model, tap = tapped(Ours(*LAYERS['dcnv2']()), 'layer.conv_offset')
    model(torch.randn(1, 3, 6, 7))
    assert [offsets.shape for offsets in tap.outputs] == [(1, 27, 6, 7)]


def test_threads_share_a_model():
    model, images = Ours(*LAYERS['dcnv2'](), precision='bf16'), torch.randn(8, 1, 3, 6, 7)
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(model, images)), [model(image) for image in images])


def test_channels_last_can_be_turned_off():
    model = Ours(nn.Identity(), [], 8, channels_last=False)
    assert model(torch.randn(1, 3, 6, 7)).is_contiguous()
