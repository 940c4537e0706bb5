import copy

import numpy as np
import pytest
import torch
import torchvision
from helpers import build, det_batch, wake
from hypothesis import given
from hypothesis import strategies as st
from mmdet.structures.mask import BitmapMasks
from mmengine.config import Config
from mmengine.structures import InstanceData
from torch.testing import assert_close

import histnet_mm.det  # noqa: F401
from histnet_mm import InputError
from histnet_mm.det.roi_extractors import MatmulRoIExtractor

BOXES = [[8, 8, 40, 50], [30, 10, 90, 40]]


def stock_config(tmp_path, name):
    """A stock config, narrowed so that it runs at once."""
    (tmp_path / 'a.py').write_text(f"_base_ = 'mmdet::_base_/models/{name}.py'")
    model = Config.fromfile(tmp_path / 'a.py').model
    model.backbone.update(init_cfg=None)
    model.test_cfg.rpn.max_per_img, model.test_cfg.rcnn.score_thr = 12, 0.01
    model.train_cfg.rcnn.sampler.num = 8
    model.roi_head.bbox_head.num_classes = 3
    if 'neck' in model:
        model.backbone.update(stem_channels=4, base_channels=4)
        model.neck.in_channels = [16, 32, 64, 128]
        model.roi_head.bbox_head.fc_out_channels = 32
    else:
        model.roi_head.shared_head.init_cfg = None
    if 'mask_head' in model.roi_head:
        model.roi_head.mask_head.update(num_classes=3, num_convs=0)
        model.test_cfg.rcnn.max_per_img = 5
    return model


def histnet(config, kind='HistFasterRCNN', **options):
    config = copy.deepcopy(config)
    config.update(type=kind)
    config.roi_head.update(type='HistRoIHead', num_voters=5, **options)
    return config


@pytest.fixture
def fpn(tmp_path):
    return stock_config(tmp_path, 'faster-rcnn_r50_fpn')


def detect(model, batch):
    with torch.no_grad():
        return [sample.pred_instances for sample in model.test_step(copy.deepcopy(batch))]


def losses(model, batch):
    return model(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')


def record_histograms(model):
    seen = []
    histogram = model.roi_head.context.stage2.encoder.histogram
    histogram.register_forward_hook(lambda _, __, output: seen.append(output))
    return seen


@pytest.mark.parametrize(
    'name', ['faster-rcnn_r50_fpn', 'faster-rcnn_r50-caffe-c4', 'mask-rcnn_r50_fpn']
)
def test_a_stock_checkpoint_detects_as_it_did_and_trains(tmp_path, name):
    config, batch = stock_config(tmp_path, name), det_batch(BOXES, [])
    stock, ours = build(config, 'mmdet'), build(histnet(config, num_stages=3), 'mmdet')
    assert not ours.load_state_dict(stock.state_dict(), strict=False).unexpected_keys
    for expected, actual in zip(detect(stock, batch), detect(ours, batch), strict=True):
        assert len(expected) > 0
        assert_close(actual.scores, expected.scores, rtol=1e-3, atol=1e-5)
        assert_close(actual.bboxes.sum(0), expected.bboxes.sum(0), rtol=1e-4, atol=1e-2)
        assert ('masks' in actual) == ('mask' in name)
    for sample in batch['data_samples']:
        sample.gt_instances.masks = BitmapMasks(
            np.ones((len(sample.gt_instances), 64, 96), 'u1'), 64, 96
        )
    terms = losses(ours, batch)
    assert_close(terms['s3.loss_cls'], terms['loss_cls'])
    assert ('loss_mask' in terms) == ('mask' in name)


@pytest.mark.parametrize('sampled_votes', [False, True])
def test_the_ground_truth_does_not_vote(fpn, sampled_votes):
    model = build(histnet(fpn, sampled_votes=sampled_votes), 'mmdet')
    seen, batch = record_histograms(model), det_batch(BOXES)
    losses(model, batch)
    losses(model, dict(batch, data_samples=det_batch([[50, 30, 70, 60]])['data_samples']))
    detect(model, batch)
    assert torch.equal(seen[0], seen[1]) != sampled_votes
    assert torch.allclose(seen[0], seen[2], atol=1e-5) != sampled_votes


def proposals(count):
    corners = torch.rand(count, 2) * 30
    return InstanceData(bboxes=torch.cat([corners, corners + 20], dim=1), scores=torch.rand(count))


@pytest.mark.parametrize('counts', [(0, 0), (0, 3), (9, 2)])
def test_uneven_and_empty_proposals(fpn, counts):
    model, batch = build(histnet(fpn), 'mmdet'), det_batch([], [])
    head, seen = wake(model.roi_head), record_histograms(model)
    features, samples = model.extract_feat(torch.randn(2, 3, 64, 96)), batch['data_samples']
    boxes = [proposals(count) for count in counts]
    together = head.predict(features, boxes, samples)
    shuffled = boxes[1][torch.randperm(counts[1])]
    (alone,) = head.predict([level[1:] for level in features], [shuffled], samples[1:])
    assert_close(seen[0][1:], seen[1])
    assert_close(together[1].scores, alone.scores)
    assert [len(found) > 0 for found in together] == [count > 0 for count in counts]

    model.parse_losses(head.loss(features, boxes, samples))[0].backward()
    # DDP needs a gradient for every parameter on every rank.
    assert all(p.grad is not None and p.grad.isfinite().all() for p in head.parameters())


def test_stages_are_reported(fpn):
    fpn.test_cfg.rcnn.report_stages = True
    model, batch = build(histnet(fpn, prediction='last'), 'mmdet'), det_batch(BOXES)
    (before,) = detect(model, batch)
    wake(model.roi_head.context)
    (after,) = detect(model, batch)
    assert_close([stage['scores'] for stage in after.stages], [before.scores, after.scores])
    assert not torch.equal(before.scores, after.scores)


def test_an_fpn_keeps_its_keys_before_the_neck_which_sees_the_padding(fpn):
    stock, batch = build(fpn, 'mmdet'), det_batch(BOXES, size=(40, 96))
    config = histnet(fpn, num_stages=1)
    config.neck = [config.neck, dict(type='HistogramNeck', in_channels=[256] * 5)]
    ours, extents = build(config, 'mmdet'), []
    ours.histogram_neck.register_forward_pre_hook(lambda _, args: extents.append(args[1]))
    missing, unexpected = ours.load_state_dict(stock.state_dict(), strict=False)
    assert not unexpected and all(key.startswith('histogram_neck.') for key in missing)
    assert_close(detect(ours, batch)[0].scores, detect(stock, batch)[0].scores)
    assert extents == [[(40 / 64, 1)]]


def test_bf16_stays_close_to_fp32(fpn):
    model, batch = build(histnet(fpn), 'mmdet'), det_batch(BOXES)
    exact = detect(model, batch)[0]
    model.precision = 'bf16'
    rounded = detect(model, batch)[0]
    assert rounded.bboxes.dtype == torch.float32
    assert_close(rounded.scores[0], exact.scores[0], rtol=0.1, atol=0)
    assert model.parse_losses(losses(model, batch))[0].isfinite()


@given(boxes=st.integers(0, 9), ratio=st.integers(1, 3), size=st.integers(1, 7))
def test_matrix_products_are_roi_align(boxes, ratio, size):
    maps = torch.randn(3, 4, 9, 13).to(memory_format=torch.channels_last).requires_grad_()
    corners = torch.rand(boxes, 2) * 130 - 30  # some boxes overhang the map
    rois = torch.cat(
        [torch.randint(3, (boxes, 1)), corners, corners + 60 * torch.rand(boxes, 2)], 1
    )
    actual = MatmulRoIExtractor(8, size, ratio)([maps], rois)
    expected = torchvision.ops.roi_align(maps, rois, size, 1 / 8, ratio, aligned=True)
    assert_close(actual, expected, atol=1e-4, rtol=1e-4)
    gradients = [
        torch.autograd.grad(pooled.square().sum(), maps)[0] for pooled in (actual, expected)
    ]
    assert_close(*gradients, atol=1e-3, rtol=1e-3)


@pytest.fixture
def cascade(tmp_path):
    (tmp_path / 'a.py').write_text("_base_ = 'mmdet::_base_/models/cascade-rcnn_r50_fpn.py'")
    model = Config.fromfile(tmp_path / 'a.py').model
    model.backbone.update(init_cfg=None, stem_channels=4, base_channels=4)
    model.neck.in_channels = [16, 32, 64, 128]
    model.test_cfg.rpn.max_per_img = model.train_cfg.rpn_proposal.max_per_img = 12
    model.test_cfg.rcnn.update(score_thr=0.01, report_stages=True)
    for head, train_cfg in zip(model.roi_head.bbox_head, model.train_cfg.rcnn, strict=True):
        head.update(num_classes=3, fc_out_channels=32)
        train_cfg.sampler.num = 8
    model.roi_head.update(type='HistCascadeRoIHead', num_voters=5)
    return model


def test_a_cascades_voters_are_the_same_in_training_and_testing(cascade):
    model, batch = build(cascade, 'mmdet'), det_batch(BOXES)
    seen = record_histograms(model)
    terms = losses(model, batch)
    losses(model, dict(batch, data_samples=det_batch([[50, 30, 70, 60]])['data_samples']))
    detect(model, batch)
    assert_close(seen, [seen[0]] * 3)
    assert_close(terms['s2.s2.loss_cls'], terms['s2.loss_cls'])


def test_a_stage_corrects_the_mean_of_a_cascades_logits_in_full(cascade):
    model, batch = build(cascade, 'mmdet'), det_batch(BOXES)
    shift = torch.tensor([2.0, 0, -1, 0])
    model.roi_head.context.stage2.local.bias.data += shift
    cascade.roi_head.type, _ = 'CascadeRoIHead', cascade.roi_head.pop('num_voters')
    stock = build(cascade, 'mmdet')
    stock.load_state_dict(model.state_dict(), strict=False)
    (found,) = detect(model, batch)
    assert_close(found.stages[0]['scores'], detect(stock, batch)[0].scores)
    for head in stock.roi_head.bbox_head:
        head.fc_cls.bias.data += shift
    assert_close(found.scores, detect(stock, batch)[0].scores)


@pytest.mark.parametrize('counts', [(0, 0), (0, 3)])
def test_a_cascade_takes_images_without_proposals(cascade, counts):
    model, samples = build(cascade, 'mmdet'), det_batch(BOXES, [])['data_samples']
    head, features = model.roi_head, model.extract_feat(torch.randn(2, 3, 64, 96))
    boxes = [proposals(count) for count in counts]
    found = head.predict(features, boxes, samples)
    assert [len(image) > 0 for image in found] == [count > 0 for count in counts]
    assert model.parse_losses(head.loss(features, boxes, samples))[0].isfinite()


def test_the_plain_head_names_the_one_for_cascades(cascade):
    cascade.roi_head.type = 'HistRoIHead'
    with pytest.raises(InputError, match=r'takes no stage_loss_weights.*HistCascadeRoIHead'):
        build(cascade, 'mmdet')


def test_a_stage_weighs_positive_boxes_as_the_host_does(fpn):
    fpn.train_cfg.rcnn.pos_weight = 3
    terms = losses(build(histnet(fpn), 'mmdet'), det_batch(BOXES, []))
    assert_close([terms['s2.loss_cls'], terms['s2.acc']], [terms['loss_cls'], terms['acc']])
