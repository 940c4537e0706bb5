"""One stock config from each family that the hosts ship, made cheap to run, and data for it."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from helpers import det_batch, seg_batch
from mmengine.config import Config
from mmengine.structures import InstanceData, PixelData

from histnet_mm.configuration.tree import nested_dicts

# Where the shortest name would miss what the family is about, or need a GPU.
CHOSEN = {
    'mmseg/segmenter': 'segmenter_vit-t_mask_*',
    'mmseg/setr': 'setr_vit-l_pup_8xb2-160k_ade20k-*',
    'mmseg/swin': 'swin-tiny-patch4-window7-in1k-pre_*',
    'mmseg/unet': 'unet-s5-d16_fcn_4xb4-160k_cityscapes-*',
    'mmdet/cascade_rpn': 'cascade-rpn_faster-rcnn_*',
    'mmdet/dcn': 'faster-rcnn_r50-dconv-c3-c5_fpn_1x_*',
    'mmdet/dcnv2': 'faster-rcnn_r50-mdconv-c3-c5_fpn_1x_*',
    'mmdet/detectors': 'detectors_cascade-rcnn_r50_1x_*',
    'mmdet/gcnet': 'mask-rcnn_r50-gcb-r16-c3-c5_fpn_1x_*',
    'mmdet/guided_anchoring': 'ga-faster-rcnn_r50_fpn_1x_*',
    'mmdet/libra_rcnn': 'libra-faster-rcnn_r50_fpn_1x_*',
    'mmdet/nas_fpn': 'retinanet_r50_nasfpn_*',
    'mmdet/rtmdet': 'rtmdet_tiny_8xb32-300e_coco.py',
    'mmdet/sabl': 'sabl-faster-rcnn_r50_fpn_1x_*',
    'mmdet/sort': 'sort_faster-rcnn_*mot17halfval.py',
    'mmdet/strongsort': 'strongsort_*mot17halfval.py',
    'mmdet/v3det': 'faster_rcnn_r50_*',
    'mmdet/yolo': 'yolov3_mobilenetv2_*320*',
}
SMALL = ('r18', 'tiny', '-t_', '-t-', 'b0', '-s_', 'r50')
# Settings that only cost time, or that would leave an untrained model with nothing to show.
CAPS = dict(nms_pre=50, max_per_img=10, max_per_image=10, num=16, score_thr=0, conf_thr=0)
CAPS |= dict(num_points=64, subdivision_num_points=64, filter_thr=0, object_mask_thr=0)
CAPS |= dict(min_bbox_size=-1, mask_thr=0)
# Where a layer needs more than 64 x 96 pixels.
SIDES = {'mmseg/mobilenet_v3': 392, 'mmdet/ssd': 300, 'mmdet/ddod': 288, 'mmdet/dino': 224}
SIDES |= {'mmdet/dcn': 96, 'mmdet/detectors': 96}


def config_folder(host):
    return Path(find_spec(host).origin).parent / '.mim' / 'configs'


def families():
    return [
        f'{host}/{folder.name}'
        for host in ('mmseg', 'mmdet')
        for folder in sorted(config_folder(host).iterdir())
        if folder.name not in ('_base_', 'common')
    ]


def config_path(family):
    host, name = family.split('/')

    def order(path):
        return [part not in path.name for part in SMALL], len(path.name), path.name

    return min((config_folder(host) / name).glob(CHOSEN.get(family, '*.py')), key=order)


def _load(family):
    return Config.fromfile(config_path(family), import_custom_modules=False).model


def stock_model(family):
    """Return the stock model's config, with every layer but without downloads."""
    model = _load(family)
    for node in nested_dicts(model):
        if str(node.get('type')).startswith('mmpretrain.') and find_spec('mmpretrain'):
            import_module('mmpretrain.models')
        if 'checkpoint' in str(node.get('init_cfg')):
            node['init_cfg'] = None
        if isinstance(node.get('pretrained'), str | bool):
            node['pretrained'] = False if node['pretrained'] is True else None
        if node.get('type') == 'MMSyncBN':  # it needs several GPUs
            node['type'] = 'BN'
    for node in nested_dicts([model.get('train_cfg'), model.get('test_cfg')]):
        node.update({key: min(node[key], cap) for key, cap in CAPS.items() if key in node})
    if family == 'mmdet/queryinst':  # it must keep as many boxes as it has queries
        model.test_cfg.rcnn.max_per_img = model.rpn_head.num_proposals
    model.get('data_preprocessor', {}).pop('batch_augments', None)
    if family.startswith('mmseg'):
        model.data_preprocessor.update(size=image_size(family), test_cfg=None)
        if 'img_size' in model.get('backbone', {}):
            model.backbone.img_size = image_size(family)
    return model


def uses_sync_op(family):
    return 'MMSyncBN' in str(_load(family))


def image_size(family):
    return (SIDES[family],) * 2 if family in SIDES else (64, 96)


def batch_for(family, model):
    """Return two annotated images for a built model."""
    height, width = size = image_size(family)
    if family.startswith('mmseg'):
        batch = seg_batch(size, size, classes=min(4, model.num_classes))
        for sample in batch['data_samples']:
            sample.gt_edge_map = PixelData(data=torch.randint(2, (1, *size)))
    else:
        batch = det_batch(
            [[8, 8, 40, 50], [30, 10, 90, 40]], [[4, 6, 60, 58], [50, 20, 80, 60]], size=size
        )
        for sample in batch['data_samples']:
            _annotate(sample, height, width)
            if family in ('mmdet/centernet', 'mmdet/centripetalnet', 'mmdet/cornernet'):
                sample.set_metainfo(dict(border=np.array([4, height - 4, 8, width - 8], 'f4')))
            if family == 'mmdet/rtmdet':  # its assigner would take them for RTMDet-Ins's
                del sample.gt_instances.masks
    preprocessor = model.data_preprocessor
    mean, std = getattr(preprocessor, 'mean', 0), getattr(preprocessor, 'std', 1)
    batch['inputs'] = [mean + std * torch.randn(3, *size) for _ in range(2)]
    count = 1 if family == 'mmdet/guided_anchoring' else 2  # it tests one image at a time
    return {key: values[:count] for key, values in batch.items()}


def _annotate(sample, height, width):
    from mmdet.structures.mask import BitmapMasks

    truth = sample.gt_instances
    masks = np.zeros((len(truth), height, width), 'u1')
    for mask, (left, top, right, bottom) in zip(masks, truth.bboxes.long().tolist(), strict=True):
        mask[top:bottom, left:right] = 1
    truth.masks, truth.labels = BitmapMasks(masks, height, width), truth.labels * 0
    sample.gt_sem_seg = PixelData(sem_seg=torch.full((1, height, width), 90))
    sample.ignored_instances = InstanceData(bboxes=torch.zeros(0, 4), labels=truth.labels[:0])
