import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmdet.structures.bbox import HorizontalBoxes

from histnet_mm.det.transforms import ZoomMosaic
from histnet_mm.seg.transforms import RandomZoomCrop
from histnet_mm.tasks.transforms import Cached, RandomTone

SIDES = st.integers(40, 200)


@pytest.mark.parametrize(('megabytes', 'loads'), [(2, 2), (1, 3), (0, 4)])
def test_an_image_is_loaded_once_while_there_is_room_and_never_changes(megabytes, loads):
    def load(results):
        seen.append(results['img_path'])
        return dict(results, img=np.ones(1 << 20, 'u1'), boxes=torch.zeros(1))

    seen, cached = [], Cached([load], megabytes)
    for path in 'abab':
        results = cached(dict(img_path=path))
        assert results['boxes'] == 0 and results['img_path'] == path
        results['boxes'] += 1
    assert len(seen) == loads


def test_a_tone_keeps_the_order_of_levels_and_at_no_strength_the_levels():
    ramp = np.arange(256, dtype='u1')[None, :, None].repeat(3, 2)
    np.testing.assert_equal(RandomTone(0)(dict(img=ramp))['img'], ramp)
    changed = RandomTone()(dict(img=ramp))['img'].astype(int)
    assert (np.diff(changed, axis=1) >= 0).all() and 0 < abs(changed - ramp).max() < 70


@given(height=SIDES, width=SIDES, seed=st.integers(0, 999))
def test_a_zoomed_crop_keeps_its_mask_on_its_image(height, width, seed):
    np.random.seed(seed)
    rows, columns = np.mgrid[:height, :width] // 25
    mask = ((rows + columns) % 2).astype('u1')
    results = dict(img=np.dstack([mask * 255] * 3), gt_seg_map=mask, seg_fields=['gt_seg_map'])
    crop = RandomZoomCrop((64, 96))(results)
    assert crop['img_shape'] == crop['gt_seg_map'].shape
    assert min(64, int(0.75 * height)) <= crop['img_shape'][0] <= 64
    assert np.mean((crop['img'][..., 0] > 127) == crop['gt_seg_map']) > 0.97


@given(height=SIDES, width=SIDES, seed=st.integers(0, 999))
def test_a_mosaics_boxes_cover_their_objects_and_nothing_else(height, width, seed):
    np.random.seed(seed)
    mosaic = ZoomMosaic((96, 128), prob=0.7)
    for label in range(3):
        image = np.zeros((height, width, 3), 'u1')
        image[10:35, 5:30, label] = 255
        crop = mosaic(
            dict(
                img=image,
                gt_bboxes=HorizontalBoxes(torch.tensor([[5.0, 10, 30, 35]])),
                gt_bboxes_labels=np.array([label]),
                gt_ignore_flags=np.array([False]),
            )
        )
        drawn = np.zeros((96, 128, 3), bool)
        for box, own in zip(crop['gt_bboxes'].numpy(), crop['gt_bboxes_labels'], strict=True):
            left, top, right, bottom = box.round().astype(int)
            drawn[top:bottom, left:right, own] = True
        assert np.sum(drawn != (crop['img'] > 127)) <= 150  # slivers under 2 px have no box
