import os

import pytest
import timm
import torch
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.models import vgg
from histnet_mm.models.backbones import TimmBackbone, match_input_statistics
from histnet_mm.models.precision import Fp32TrainedDepthwise


@torch.no_grad()
def test_convolutional_vgg_and_the_box_head_give_timms_output(monkeypatch):
    """With HISTNET_PRETRAINED=1, on the ImageNet weights."""
    from histnet_mm.det import bbox_head

    reference = timm.create_model(
        'vgg16.tv_in1k', pretrained='HISTNET_PRETRAINED' in os.environ
    ).eval()
    monkeypatch.setattr(bbox_head, 'imagenet_vgg', lambda depth, pretrained: reference)
    images, head = torch.randn(1, 3, 224, 224), bbox_head.VGGBBoxHead(num_classes=2).eval()
    expected, pool5 = reference(images), reference.features(images)
    head.init_weights()
    head.fc_cls = reference.head.fc
    assert_close(head(pool5)[0], expected, rtol=1e-3, atol=1e-4)

    monkeypatch.setattr(vgg, 'imagenet_vgg', lambda depth, pretrained: reference)
    (fc7,) = vgg.ConvolutionalVGG(16, (6,)).eval()(images)
    assert fc7.shape[2:] == (7, 7)  # the middle cell's window is the whole crop
    assert_close(reference.head.fc(fc7[:, :, 3, 3]), expected, rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize('name', ['resnet18', 'mobilenetv3_small_050', 'convnext_atto', 'test_vit'])
def test_no_unused_parameter_is_left_to_break_ddp(name):
    backbone = TimmBackbone(name, (1, 2))
    sum(level.square().sum() for level in backbone(torch.randn(2, 3, 160, 160))).backward()
    assert [key for key, p in backbone.named_parameters() if p.grad is None] == []


def test_frozen_layers_keep_their_statistics():
    net = TimmBackbone('resnet18', (1,), frozen_layers=2).train().net
    assert [norm.training for norm in (net.bn1, net.layer1[0].bn1, net.layer1[0].bn2)] == [
        False,
        False,
        True,
    ]
    assert [conv.weight.requires_grad for conv in (net.layer1[0].conv1, net.layer1[0].conv2)] == [
        False,
        True,
    ]


def test_depthwise_training_in_fp32_keeps_the_result():
    conv, images = Fp32TrainedDepthwise(8, 8, 5, groups=8), torch.randn(2, 8, 9, 9).bfloat16()
    with torch.autocast('cpu'):
        trained = conv(images)
    assert_close(trained, conv(images.float()).bfloat16(), rtol=0, atol=0)


def frozen(network):
    return [name for name, parameter in network.named_parameters() if not parameter.requires_grad]


@pytest.mark.parametrize(
    ('name', 'layer', 'count'),
    [
        ('resnet18', 'layer1', 5),
        ('mobilenetv3_large_100', 'blocks.3', 36),
        ('test_vit', 'blocks.1', 9),
    ],
)
def test_a_name_freezes_up_to_and_including_its_layer(name, layer, count):
    by_name, by_count = (
        frozen(TimmBackbone(name, (4,), frozen_layers=n).net) for n in (layer, count)
    )
    assert by_name[-1].startswith(f'{layer}.')
    # A count also takes the norm that opens a transformer's next block.
    assert by_name == [key for key in by_count if not key.startswith('blocks.2.norm1')]


def test_a_name_that_is_no_layer_is_refused():
    with pytest.raises(InputError, match=r"'layer_1'.*'layer1'"):
        TimmBackbone('resnet18', (4,), frozen_layers='layer_1')


@torch.no_grad()
def test_a_network_gets_its_own_normalisation_but_older_weights_keep_theirs():
    from mmengine.model import ImgDataPreprocessor

    model = torch.nn.Module()
    model.data_preprocessor = ImgDataPreprocessor([120, 110, 100], [50, 60, 70], bgr_to_rgb=True)
    backbone = model.backbone = TimmBackbone('test_resnet', (1,)).eval()
    assert backbone.net.pretrained_cfg['mean'] == backbone.net.pretrained_cfg['std'] == (0.5,) * 3
    match_input_statistics(model)
    bgr = 255 * torch.rand(1, 3, 32, 32)
    images = model.data_preprocessor(dict(inputs=bgr))['inputs']

    def network(inputs):
        return backbone.net.forward_intermediates(
            inputs, indices=[1], stop_early=True, intermediates_only=True
        )[0]

    assert_close(backbone(images)[0], network(bgr.flip(1) / 127.5 - 1), atol=1e-4, rtol=1e-4)
    backbone.load_state_dict(
        {k: v for k, v in backbone.state_dict().items() if k != 'input_affine'}
    )
    assert_close(backbone(images)[0], network(images))


@pytest.mark.parametrize(
    ('scope', 'name', 'cells'),
    [('mmseg', 'test_vit', (3, 4)), ('mmdet', 'test_vit', (3, 4)), ('mmseg', 'resnet18', (3, 4))],
)
@torch.no_grad()
def test_any_image_size_gives_whole_cells(scope, name, cells):
    """A segmentor's cells are spread over the image; a detector's keep their place in pixels."""
    from helpers import build

    import histnet_mm.seg  # noqa: F401

    arguments = dict(dynamic_img_size=True) if 'vit' in name else {}
    config = dict(type='TimmBackbone', model_name=name, out_indices=(3,), model_args=arguments)
    backbone, images = build(config, scope), torch.randn(1, 3, 35, 57)
    whole = torch.nn.functional.interpolate(images, (48, 64), mode='bilinear')
    if scope == 'mmdet':
        whole = torch.nn.functional.pad(images, (0, 7, 0, 13))
    assert backbone(images)[0].shape[2:] == cells
    assert_close(backbone(images), backbone(whole))


def test_auto_means_bf16_only_where_it_is_native_and_yields_to_amp(monkeypatch):
    from contextlib import nullcontext
    from types import SimpleNamespace

    from histnet_mm.models import precision

    def uses_bf16(device):
        precision.has_bf16.cache_clear()
        return precision.PrecisionMixin.uses_bf16(
            SimpleNamespace(precision='auto'), torch.device(device)
        )

    monkeypatch.setattr(torch.cuda, 'device', nullcontext)
    for native in (False, True):
        monkeypatch.setattr(
            torch.cuda,
            'is_bf16_supported',
            lambda including_emulation, n=native: n or including_emulation,
        )
        assert uses_bf16('cuda') == native
    monkeypatch.setattr(torch, 'is_autocast_enabled', lambda device: True)
    assert not uses_bf16('cuda') and not uses_bf16('mps')
    precision.has_bf16.cache_clear()
