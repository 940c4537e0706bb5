import os

import pytest
import timm
import torch
from torch.testing import assert_close

from histnet_mm.models import vgg
from histnet_mm.models.backbones import TimmBackbone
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
