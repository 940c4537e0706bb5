"""The neck in one-stage detectors, and where it takes their images to be."""

import numpy as np
import pytest
import torch
from helpers import build, det_batch
from mmdet.registry import TRANSFORMS
from mmdet.structures import DetDataSample
from mmengine.config import Config
from torch.testing import assert_close

from histnet_mm import InputError
from histnet_mm.context.geometry import valid_cells
from histnet_mm.det.padding import padded_images, reveal_padding

NECK = dict(type='HistogramNeck', in_channels=[8] * 5)


def stock_config(tmp_path, name):
    (tmp_path / 'a.py').write_text(f"_base_ = 'mmdet::{name}.py'")
    return Config.fromfile(tmp_path / 'a.py')


@pytest.fixture
def retinanet(tmp_path):
    model = stock_config(tmp_path, '_base_/models/retinanet_r50_fpn').model
    model.backbone.update(init_cfg=None, stem_channels=4, base_channels=4)
    model.neck.update(in_channels=[16, 32, 64, 128], out_channels=8)
    model.bbox_head.update(in_channels=8, feat_channels=8, num_classes=3)
    return model


@pytest.mark.parametrize(
    ('kind', 'necks', 'remedy'),
    [
        ('RetinaNet', [NECK], "'RetinaNet' becomes 'HistRetinaNet'"),
        ('HistFasterRCNN', [NECK], r'takes no bbox_head.*HistRetinaNet'),
        ('HistRetinaNet', [dict(NECK, in_channels=[8, 4])], r'in_channels=\[8, 8, 8, 8, 8\]'),
        ('HistRetinaNet', [dict(NECK, in_channels=[8] * 6)], r'in_channels=\[8, 8, 8, 8, 8\]'),
        ('HistRetinaNet', [NECK, NECK], 'one HistogramNeck'),
    ],
)
def test_a_slip_is_told_what_works(retinanet, kind, necks, remedy):
    retinanet.update(type=kind, neck=[retinanet.neck, *necks])
    with pytest.raises(InputError, match=remedy):
        build(retinanet, 'mmdet').test_step(det_batch([]))


@pytest.mark.parametrize(
    ('meta', 'test', 'rows', 'columns'),
    [
        (dict(img_shape=(40, 60)), False, (0, 4), (0, 6)),
        # A test pipeline's Pad has set img_shape to the canvas.
        (dict(ori_shape=(20, 50), scale_factor=(2, 2)), True, (0, 4), (0, 10)),
        # In training, ori_shape may be that of one tile of a mosaic.
        (dict(ori_shape=(20, 50), scale_factor=(2, 2)), False, (0, 8), (0, 10)),
        (dict(ori_shape=(40, 60), border=np.array([20, 60, 20, 80])), True, (2, 6), (2, 8)),
    ],
)
def test_only_the_images_cells_vote(meta, test, rows, columns):
    sample = DetDataSample(metainfo=dict(img_shape=(80, 100)) | meta)
    images = padded_images(torch.zeros(1, 3, 80, 100), [sample], test)
    expected = torch.zeros(1, 8, 10, dtype=torch.bool)
    expected[:, slice(*rows), slice(*columns)] = True
    mask = valid_cells(images.extents, torch.zeros(1, 1, 8, 10))
    assert_close(torch.ones_like(expected) if mask is None else mask, expected)


def test_rtmdets_training_pipelines_reveal_their_padding(tmp_path):
    cfg = stock_config(tmp_path, 'rtmdet/rtmdet_tiny_8xb32-300e_coco')
    reveal_padding(cfg)
    assert 'HistPad' not in str(cfg)
    cfg.model.neck = [cfg.model.neck, NECK]
    reveal_padding(cfg)
    for pipeline in cfg.train_dataloader.dataset.pipeline, cfg.custom_hooks[1].switch_pipeline:
        (pad,) = (step for step in pipeline if step.type.endswith('Pad'))
        padded = TRANSFORMS.build(pad)(dict(img=np.zeros((30, 50, 3), 'u1')))
        assert (padded['img'].shape, padded['img_shape']) == ((640, 640, 3), (30, 50))
