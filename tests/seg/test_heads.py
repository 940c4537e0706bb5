import copy

import pytest
import torch
import torch.nn.functional as F
from helpers import build, seg_batch, wake
from mmengine.config import Config
from mmseg.models.decode_heads import GCHead
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.seg import HistHeadMixin
from histnet_mm.seg.remedies import leave_padding_to_the_preprocessor
from histnet_mm.seg.vgg_heads import LearnableUpsampling

PYRAMID = dict(in_channels=[4, 8, 16, 32], in_index=[0, 1, 2, 3])
HEADS = dict(
    FCNHead={},
    ASPPHead={},
    DepthwiseSeparableASPPHead=dict(c1_in_channels=4, c1_channels=4),
    PSPHead={},
    UPerHead=PYRAMID,
    SegformerHead=PYRAMID,
)
SLIDE = dict(mode='slide', crop_size=(32, 48), stride=(20, 30))
BINARY = dict(
    num_classes=2,
    out_channels=1,
    threshold=0.5,
    loss_decode=dict(type='CrossEntropyLoss', use_sigmoid=True),
)


def segmentor(head='HistFCNHead', kind='EncoderDecoder', test_cfg=None, padding=None, **options):
    preprocessor = dict(mean=[120] * 3, std=[60] * 3, size=(64, 80), test_cfg=padding)
    return dict(
        type=kind,
        data_preprocessor=dict(type='SegDataPreProcessor', **preprocessor),
        backbone=dict(
            type='ResNet', depth=18, stem_channels=4, base_channels=4, strides=(1, 2, 1, 1)
        ),
        decode_head=dict(dict(type=head, in_channels=32, channels=8, num_classes=4), **options),
        auxiliary_head=None,
        test_cfg=test_cfg or dict(mode='whole'),
    )


def pair(name='FCNHead', kind='EncoderDecoder', **options):
    """Return a stock model and ours with its weights."""
    stock, ours = (
        build(segmentor(name, **options), 'mmseg'),
        build(segmentor(f'Hist{name}', kind, **options), 'mmseg'),
    )
    assert not ours.load_state_dict(stock.state_dict(), strict=False).unexpected_keys
    return stock, ours


def predict(model, batch):
    with torch.no_grad():
        return model.test_step(copy.deepcopy(batch))


def losses(model, batch):
    return model(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')


def assert_same_predictions(stock, ours, batch):
    for expected, actual in zip(predict(stock, batch), predict(ours, batch), strict=True):
        scores = [sample.seg_logits.data for sample in (actual, expected)]
        assert_close(*(s.softmax(0) if len(s) > 1 else s for s in scores))
        assert (actual.pred_sem_seg.data == expected.pred_sem_seg.data).float().mean() > 0.999


@pytest.mark.parametrize('name', HEADS)
def test_a_stock_checkpoint_predicts_as_it_did(name):
    assert_same_predictions(*pair(name, **HEADS[name]), seg_batch((50, 70), (50, 70)))


@pytest.mark.parametrize('kind', ['EncoderDecoder', 'HistEncoderDecoder'])
@pytest.mark.parametrize('test_cfg', [None, SLIDE])
@pytest.mark.parametrize('head', [dict(), dict(align_corners=True), BINARY])
@pytest.mark.parametrize('flip', [False, True])
def test_whole_and_slide_with_padding_flips_and_resizing(kind, test_cfg, head, flip):
    batch = seg_batch((25, 70))
    meta = dict(ori_shape=(40, 99), flip=flip, flip_direction='horizontal')
    batch['data_samples'][0].set_metainfo(meta)
    assert_same_predictions(
        *pair(kind=kind, test_cfg=test_cfg, padding=dict(size=(32, 48)), **head), batch
    )


@pytest.mark.parametrize(
    'head',
    [
        dict(),
        dict(loss_decode=dict(type='CrossEntropyLoss', avg_non_ignore=True, loss_weight=0.4)),
        dict(loss_decode=[dict(type='CrossEntropyLoss'), dict(type='DiceLoss')]),
        dict(sampler=dict(type='OHEMPixelSampler', min_kept=100)),
        BINARY,
    ],
)
def test_every_stage_has_the_hosts_loss(head):
    stock, ours = pair(**head)
    batch = seg_batch((50, 70), (64, 80), classes=stock.num_classes)
    actual = losses(ours, batch)
    for name, expected in losses(stock, batch).items():
        if 'loss' in name or head is not BINARY:  # the host's binary accuracy is always class 0's
            assert_close(actual[name].sum(), expected.sum())
            assert_close(actual[name.replace('decode.', 'decode.s2.')].sum(), expected.sum())


def test_class_weights_match_the_host_and_survive_ignored_pixels():
    stock, ours = pair(loss_decode=dict(type='CrossEntropyLoss', class_weight=[1, 2, 0.5, 3]))
    batch = seg_batch((64, 80))
    assert_close(losses(ours, batch)['decode.loss_ce'], losses(stock, batch)['decode.loss_ce'])
    batch['data_samples'][0].gt_sem_seg.data[:] = 255
    assert losses(ours, batch)['decode.loss_ce'] == 0


@pytest.mark.parametrize('kind', ['EncoderDecoder', 'HistEncoderDecoder'])
def test_the_mask_comes_from_geometry_in_training_and_testing(kind):
    model, masks = build(segmentor(kind=kind, padding=dict(size=(64, 80))), 'mmseg'), []
    model.decode_head.context.stage2.encoder.register_forward_pre_hook(
        lambda _, a: masks.append(a[2])
    )
    batch = seg_batch((32, 56))
    batch['data_samples'][0].gt_sem_seg.data[:, :20] = 255
    losses(model, batch), predict(model, batch)
    expected = torch.zeros(1, 8, 10, dtype=torch.bool)
    expected[:, :4, :7] = True
    assert_close(masks, [expected, expected])


def test_windows_that_cannot_find_the_padding_are_refused():
    config = segmentor(test_cfg=SLIDE, padding=dict(size_divisor=32))
    with pytest.raises(InputError, match='HistEncoderDecoder'):
        predict(build(config, 'mmseg'), seg_batch((50, 70)))


@pytest.mark.parametrize(('keys', 'two_pass'), [({}, True), (dict(two_pass=False), False)])
def test_by_default_every_window_gets_the_whole_images_context(keys, two_pass):
    config = segmentor(kind='HistEncoderDecoder', test_cfg=dict(SLIDE, **keys))
    model, contexts = wake(build(config, 'mmseg')), []
    model.decode_head.context.stage2.register_forward_pre_hook(lambda _, a: contexts.append(a[1]))
    predict(model, seg_batch((52, 78)))
    assert len(contexts) == 4 + two_pass
    assert all(torch.equal(context, contexts[0]) for context in contexts) == two_pass


def test_reported_stages_and_masks_alone():
    test_cfg = dict(report_stages=True, keep_logits=False)
    stock, _ = pair()
    ours = build(
        segmentor(kind='HistEncoderDecoder', test_cfg=test_cfg, num_stages=3, prediction='last'),
        'mmseg',
    )
    ours.load_state_dict(stock.state_dict(), strict=False)
    wake(ours.decode_head.context, std=3)
    batch = seg_batch((50, 70))
    (sample,), (base,) = predict(ours, batch), predict(stock, batch)
    assert 'seg_logits' not in sample
    assert_close(
        sample.pred_stages[[0, 2]], torch.cat([base.pred_sem_seg.data, sample.pred_sem_seg.data])
    )
    assert not torch.equal(sample.pred_stages[0], sample.pred_stages[2])


@pytest.mark.parametrize('head', [dict(), BINARY])
def test_tta_of_equal_views_is_the_plain_prediction(head):
    tta = build(dict(type='HistSegTTAModel', module=segmentor(**head)), 'mmseg')
    batch = seg_batch((50, 70))
    if head:  # put half of the pixels on each side of the threshold
        tta.module.decode_head.conv_seg.bias.data -= (
            predict(tta.module, batch)[0].seg_logits.data.logit().median()
        )
    views = {key: [value, copy.deepcopy(value)] for key, value in batch.items()}
    assert_close(
        predict(tta, views)[0].pred_sem_seg.data.long(),
        predict(tta.module, batch)[0].pred_sem_seg.data.long(),
    )


@pytest.mark.parametrize('head', [dict(), BINARY])
def test_tta_refines_once_along_the_upright_image_of_the_middle_size(head):
    test_cfg = dict(mode='whole', crf=dict(), keep_logits=False, report_stages=True)
    module = segmentor(kind='HistEncoderDecoder', test_cfg=test_cfg, **head)
    tta, calls = build(dict(type='HistSegTTAModel', module=module), 'mmseg'), []
    views = [seg_batch(size, size) for size in ((60, 80), (30, 40), (45, 60))]
    for view in views:
        for sample in view['data_samples']:
            sample.set_metainfo(dict(ori_shape=(30, 40), flip=True, flip_direction='horizontal'))
    batch = {key: [view[key] for view in views] for key in views[0]}

    def crf(logits, image):
        calls.append(image)
        return -logits

    tta.module.crf = None
    plain = predict(tta, batch)
    tta.module.crf = crf
    refined = predict(tta, batch)
    assert_close(calls, [image.flip(2) for image in views[2]['inputs']])
    for before, after in zip(plain, refined, strict=True):
        assert after.pred_sem_seg.shape == (30, 40) and 'pred_stages' not in after
        assert (before.pred_sem_seg.data != after.pred_sem_seg.data).float().mean() > 0.9
    assert tta.module.crf is crf


def test_the_crf_moves_a_boundary_to_the_edge_of_a_non_square_image():
    pytest.importorskip('pydensecrf')
    from histnet_mm.seg.crf import DenseCRF

    image, logits = torch.zeros(3, 30, 70), torch.full((1, 30, 70), -0.5)
    image[:, :, 40:], logits[:, :, 44:] = 255, 0.5
    assert_close(DenseCRF()(logits, image)[0] > 0, image[0] > 0)
    two = DenseCRF()(torch.cat([-logits, logits]), image)
    assert_close(two.argmax(0).bool(), image[0] > 0)


@pytest.mark.parametrize('present', [[3], [1, 4], [0, 2, 5]])
def test_the_crf_leaves_out_absent_classes_without_changing_the_rest(present, monkeypatch):
    pytest.importorskip('pydensecrf')
    from histnet_mm.seg import crf

    image, logits = 255 * torch.rand(3, 20, 30), torch.randn(6, 20, 30)
    logits[present] += 20
    pruned = crf.DenseCRF()(logits, image)
    monkeypatch.setattr(crf, 'LEAST_ODDS', 1e-30)
    assert_close(pruned.exp(), crf.DenseCRF()(logits, image).exp(), atol=1e-3, rtol=0)


def test_a_users_own_head_takes_two_lines():
    class HistGCHead(HistHeadMixin, GCHead): ...

    head, inputs = (
        HistGCHead(in_channels=8, channels=8, num_classes=3).eval(),
        [torch.randn(1, 8, 5, 5)],
    )
    assert_close(head(inputs), GCHead.forward(head, inputs))


@pytest.mark.parametrize('factor', [2, 16])
def test_learnable_upsampling_starts_bilinear(factor):
    logits = torch.randn(2, 3, 4, 5)
    expected = torch.nn.functional.interpolate(logits, scale_factor=factor, mode='bilinear')
    assert_close(
        LearnableUpsampling(3, factor)(logits, (3 * factor + 1, 5 * factor)),
        expected[:, :, : 3 * factor + 1],
    )


def test_pad_leaves_the_stock_voc_pipeline(tmp_path):
    (tmp_path / 'a.py').write_text("_base_ = 'mmseg::fcn/fcn_r50-d8_4xb4-20k_voc12aug-512x512.py'")
    cfg = Config.fromfile(tmp_path / 'a.py')
    assert "'Pad'" in str(cfg.train_dataloader)
    leave_padding_to_the_preprocessor(cfg)
    assert "'Pad'" not in str(cfg.train_dataloader)
    assert "'RandomCrop'" in str(cfg.train_dataloader)


@pytest.mark.parametrize(
    ('name', 'options'),
    [
        ('GCHead', {}),
        ('PSPHead', {}),
        ('PSPHead', dict(loss_decode=dict(type='DiceLoss'))),
        ('EncHead', dict(PYRAMID, add_lateral=True, norm_cfg=dict(type='BN'))),
    ],
)
def test_fused_heads_train_as_the_stock_ones_do(name, options):
    stock, ours = (build(segmentor(head, **options), 'mmseg') for head in (name, f'Fused{name}'))
    ours.load_state_dict(stock.state_dict())
    batch = seg_batch((50, 70), (64, 80))
    outcomes = []
    for model in (stock, ours):
        total, logged = model.parse_losses(losses(model, batch))
        total.backward()
        outcomes.append((logged, [parameter.grad for parameter in model.parameters()]))
    assert_close(*outcomes)


@pytest.mark.parametrize('stride', [(33, 30), (0, 30), None, 20])
def test_windows_that_would_skip_pixels_are_refused(stride):
    with pytest.raises(InputError, match='no larger than the crop'):
        build(segmentor(kind='HistEncoderDecoder', test_cfg=dict(SLIDE, stride=stride)), 'mmseg')


def test_a_test_batch_may_mix_sizes():
    model = wake(build(segmentor(kind='HistEncoderDecoder'), 'mmseg'))
    batch = seg_batch((50, 70), (50, 70), (33, 41))
    for index, sample in enumerate(predict(model, batch)):
        (alone,) = predict(model, {key: [value[index]] for key, value in batch.items()})
        assert_close(sample.seg_logits.data, alone.seg_logits.data, atol=1e-4, rtol=1e-4)


WEIGHTS = [1, 2, 0.5, 3]
WEIGHTED = dict(type='CrossEntropyLoss', class_weight=WEIGHTS)


@pytest.mark.parametrize(
    'head',
    [
        dict(loss_decode=[WEIGHTED, dict(type='DiceLoss')]),
        dict(loss_decode=WEIGHTED, sampler=dict(type='OHEMPixelSampler', min_kept=10**6)),
        dict(loss_decode=WEIGHTED, sampler=dict(type='OHEMPixelSampler', thresh=1.0)),
    ],
)
def test_class_weights_meet_void_pixels_beside_dice_and_ohem(head):
    """These samplers keep every pixel, so each loss is torch's weighted mean."""
    model, batch = build(segmentor(**head), 'mmseg'), seg_batch((64, 80))
    labels = batch['data_samples'][0].gt_sem_seg.data
    labels[:, :9] = 255
    logits = predict(model, batch)[0].seg_logits.data[None]
    expected = F.cross_entropy(logits, labels, torch.tensor(WEIGHTS), ignore_index=255)
    assert_close(losses(model, batch)['decode.s2.loss_ce'], expected)


@pytest.mark.parametrize(
    'loss',
    [
        dict(type='LovaszLoss', class_weight=WEIGHTS, reduction='none'),
        dict(type='TverskyLoss', class_weight=WEIGHTS),
        dict(type='DiceLoss', use_sigmoid=False),
        dict(type='CrossEntropyLoss', use_sigmoid=True),
        dict(WEIGHTED, reduction='sum'),
    ],
    ids=lambda loss: loss['type'],
)
def test_the_hosts_other_losses_train_every_stage_with_void_and_padding(loss):
    stock, ours = pair(loss_decode=loss)
    batch = seg_batch((50, 70), (64, 80))
    batch['data_samples'][1].gt_sem_seg.data[:, :9] = 255
    ((name, expected),) = ((k, v) for k, v in losses(stock, batch).items() if 'loss' in k)
    actual = losses(ours, batch)[name.replace('decode.', 'decode.s2.')]
    assert_close(actual, expected)
    actual.backward()
    assert ours.decode_head.context.stage2.shift.weight.grad.any()


def test_a_class_weight_too_few_is_refused():
    with pytest.raises(InputError, match='3 values, but there are 4'):
        build(segmentor(loss_decode=dict(WEIGHTED, class_weight=[1, 2, 3])), 'mmseg')
