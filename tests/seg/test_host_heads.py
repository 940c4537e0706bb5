"""Heads with several outputs, in a cascade, or with names of their own that clash with ours."""

import copy

import pytest
import torch
from helpers import build, seg_batch, wake
from mmseg.models import decode_heads
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.seg import HistHeadMixin

SIZES = dict(channels=8, num_classes=4, dropout_ratio=0)
TOP = dict(SIZES, in_channels=32)
PYRAMID = dict(SIZES, in_channels=[16, 32], in_index=[2, 3])
FCN = dict(TOP, type='FCNHead')
UPDATE = dict(type='KernelUpdateHead', num_classes=4, in_channels=8, out_channels=8, num_heads=2)
UPDATE |= dict(
    feedforward_channels=8,
    conv_kernel_size=1,
    kernel_updator_cfg=dict(type='KernelUpdator', in_channels=8, feat_channels=8, out_channels=8),
)
SEGMENTER = dict(TOP, num_layers=1, num_heads=2, embed_dims=8)
HEADS = dict(
    ANNHead=dict(PYRAMID, project_channels=4, dropout_ratio=0.1),
    DAHead=dict(TOP, pam_channels=4),
    EMAHead=dict(TOP, ema_channels=8, num_bases=4, num_stages=3),
    EncHead=dict(PYRAMID, norm_cfg=dict(type='BN')),
    IterativeDecodeHead=dict(num_stages=1, kernel_generate_head=FCN, kernel_update_head=[UPDATE]),
    OCRHead=dict(TOP, ocr_channels=4),
    PointHead=dict(SIZES, in_channels=[16], in_index=[2]),
    SegmenterMaskTransformerHead=SEGMENTER,
)
CASCADES = ('OCRHead', 'PointHead')
POINTS = dict(subdivision_steps=1, subdivision_num_points=20, scale_factor=2)


def segmentor(name, head='Hist', model='', test_cfg=None, **options):
    config = dict(
        type=f'{model}EncoderDecoder',
        data_preprocessor=dict(
            type='SegDataPreProcessor', size=(64, 80), test_cfg=dict(size=(64, 80))
        ),
        backbone=dict(
            type='ResNet', depth=18, stem_channels=4, base_channels=4, strides=(1, 2, 1, 1)
        ),
        decode_head=dict(HEADS[name], type=head + name, **options),
        train_cfg=dict(num_points=16, oversample_ratio=2, importance_sample_ratio=0.5),
        test_cfg=dict(POINTS if name == 'PointHead' else {}, **test_cfg or dict(mode='whole')),
    )
    if name in CASCADES:
        heads = [FCN, config['decode_head']]
        config.update(type=f'{model}CascadeEncoderDecoder', num_stages=2, decode_head=heads)
    return config


def pair(name, model='', test_cfg=None):
    stock = build(segmentor(name, head='', test_cfg=test_cfg), 'mmseg')
    ours = build(segmentor(name, model=model, test_cfg=test_cfg), 'mmseg')
    stock.init_weights(), ours.init_weights()
    assert not ours.load_state_dict(stock.state_dict(), strict=False).unexpected_keys
    return stock, ours


def stages_of(model):
    (head,) = (module for module in model.modules() if isinstance(module, HistHeadMixin))
    return head.context_stages


@torch.no_grad()
def logits(model, batch):
    return [sample.seg_logits.data for sample in model.eval().test_step(copy.deepcopy(batch))]


def losses(model, batch):
    torch.manual_seed(0)
    terms = model.train()(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')
    return {name: term for name, term in terms.items() if 'loss' in name}


@pytest.mark.parametrize('model', ['', 'Hist'])
@pytest.mark.parametrize('name', HEADS)
def test_the_stock_logits_and_losses_stay_until_the_stage_learns(name, model):
    (stock, ours), batch = pair(name, model), seg_batch((50, 70), (50, 70))
    before = logits(ours, batch)
    assert_close(before, logits(stock, batch), atol=1e-3, rtol=1e-3)
    expected, actual = losses(stock, batch), losses(ours, batch)
    (added,) = set(actual) - set(expected)  # one loss, on the output that predicts
    assert_close({key: actual[key] for key in expected}, expected, atol=1e-3, rtol=1e-3)
    same = dict(IterativeDecodeHead='decode.loss_ce.s1', PointHead='decode_0.loss_ce')
    assert_close(actual[added], actual[same.get(name, added.replace('s2.', ''))])

    before = logits(ours, batch)
    wake(stages_of(ours))
    assert (logits(ours, batch)[0] - before[0]).abs().mean() > 0.01


@pytest.mark.parametrize('model', ['', 'Hist'])
@pytest.mark.parametrize('name', ['DAHead', *CASCADES])
def test_padding_does_not_vote(name, model):
    ours, masks = build(segmentor(name, model=model), 'mmseg'), []
    stages_of(ours).stage2.encoder.register_forward_pre_hook(lambda _, args: masks.append(args[2]))
    batch = seg_batch((32, 56))
    losses(ours, batch), logits(ours, batch)
    expected = torch.zeros(1, 8, 10, dtype=torch.bool)
    expected[:, :4, :7] = True
    assert_close(masks, [expected, expected])


@pytest.mark.parametrize('name', CASCADES)
def test_a_cascade_slides_and_reports_its_stages(name):
    slide = dict(mode='slide', crop_size=(32, 48), stride=(32, 32))
    (stock, ours), batch = pair(name, 'Hist', slide), seg_batch((64, 80))
    (expected,) = logits(stock, batch)
    assert_close(logits(ours, batch)[0], expected, atol=1e-3, rtol=1e-3)
    wake(stages_of(ours), std=3)
    ours.test_cfg.update(report_stages=True)
    (sample,) = ours.test_step(batch)
    assert (sample.pred_stages[0] == expected.argmax(0)).float().mean() > 0.99
    assert_close(sample.pred_stages[1:], sample.pred_sem_seg.data)


@pytest.mark.parametrize('name', ['OCRHead', 'EncHead', 'DAHead'])
def test_the_mixin_alone_keeps_a_heads_outputs(name):
    host = getattr(decode_heads, name)
    head = type('Mine', (HistHeadMixin, host), {})(**HEADS[name]).eval()
    inputs = [[torch.randn(2, channels, 5, 5) for channels in (4, 8, 16, 32)]]
    inputs += [torch.randn(2, 4, 5, 5)] * (name in CASCADES)
    assert_close(head(*inputs), host.forward(head, *inputs))


def test_a_hosts_own_num_stages_keeps_its_meaning():
    config = segmentor('EMAHead', histnet_stages=4)
    head = build(config, 'mmseg').decode_head
    assert (head.num_stages, len(head.context.stages)) == (3, 3)
    assert head.stock_config(config['decode_head'], config) == dict(
        HEADS['EMAHead'], type='EMAHead'
    )


def test_a_stage_before_a_cascades_last_head_is_refused():
    config = segmentor('OCRHead', model='Hist')
    config['decode_head'][0] = dict(FCN, type='HistFCNHead')
    with pytest.raises(InputError, match='only its last head'):
        build(config, 'mmseg')


def test_the_plain_segmentor_names_the_one_for_cascades():
    with pytest.raises(InputError, match=r'takes no num_stages.*HistCascadeEncoderDecoder'):
        build(dict(segmentor('OCRHead'), type='HistEncoderDecoder'), 'mmseg')


def test_the_mixin_refuses_a_head_without_conv_seg():
    with pytest.raises(InputError, match="put 'Hist' before its type"):
        type('Mine', (HistHeadMixin, decode_heads.PointHead), {})(**HEADS['PointHead'])
