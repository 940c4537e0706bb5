"""A detector for a set of boxes."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError
from histnet_mm.recipes.backbones import BACKBONES, Backbone
from histnet_mm.recipes.common import (
    Length,
    Recipe,
    Size,
    adamw,
    multiple,
    shipped_base,
    two_phases,
    validation_subset,
)

SHIPPED = 'histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400'
SMALL_ENOUGH = 24
"""Images are shrunk until the smaller objects are about this many pixels across."""
LONGEST = 2048


class Scale(NamedTuple):
    backbone: Backbone
    crop: int
    batch: int
    channels: int
    validation: float
    """The megapixels of each validation, for each minute of training."""


# On a CPU, ConvNeXt from ImageNet stays far behind the shipped detector's head start.
SCALES: dict[Size, Scale] = {
    'small': Scale(BACKBONES['small']._replace(frozen_layers='blocks.3'), 320, 8, 160, 3),
    'medium': Scale(BACKBONES['small'], 320, 8, 160, 3),
    'large': Scale(BACKBONES['large'], 640, 8, 256, 20),
}


class BoxFacts(NamedTuple):
    short_side: float
    long_side: float
    sizes: np.ndarray
    """The root of a small, a middling and a large box's area, in an image of that long side."""
    ratios: np.ndarray
    """The height over the width of a wide, a middling and a tall box."""
    crowd: float
    """The objects in a crowded image."""


def measure(data: Prepared) -> BoxFacts:
    coco = data.annotations('train', 'instances')
    sides = {image['id']: sorted((image['width'], image['height'])) for image in coco['images']}
    short_side, long_side = np.median(list(sides.values()), axis=0)
    objects = [item for item in coco['annotations'] if not item['iscrowd']]
    if not objects:
        raise InputError(f'{data.root} has no object in its training images.')
    widths, heights = np.array([item['bbox'][2:] for item in objects]).T
    to_common = long_side / np.array([sides[item['image_id']][1] for item in objects])
    counts = Counter(item['image_id'] for item in objects)
    sizes = np.sqrt(widths * heights) * to_common
    labels = np.array([item['category_id'] for item in objects])
    # A rare class of small objects, such as platelets among blood cells, counts as much as any.
    typical = [np.median(sizes[labels == label]) for label in set(labels)]
    small, middling, large = np.quantile(sizes, [0.1, 0.5, 0.9])
    return BoxFacts(
        short_side,
        long_side,
        sizes=np.array([min(small, *typical), middling, max(large, *typical)]),
        ratios=np.quantile(heights / widths, [0.1, 0.5, 0.9]),
        crowd=float(np.quantile(list(counts.values()), 0.95)),
    )


def detector(data: Prepared, size: Size, length: Length) -> Recipe:
    facts, scale, backbone = measure(data), SCALES[size], SCALES[size].backbone
    factor = max(SMALL_ENOUGH / facts.sizes[0], 1.25 * scale.crop / facts.long_side)
    factor = min(factor, 1, LONGEST / facts.long_side)
    short_side, long_side = round(factor * facts.short_side), round(factor * facts.long_side)
    small, middling, large = factor * facts.sizes
    crop = multiple(min(max(scale.crop, 1.5 * large), long_side, 1.5 * scale.crop))
    stride = 8 if size == 'large' or small < SMALL_ENOUGH / 2 else 16
    strides, indices, _ = backbone.maps(stride)
    # Each level has the same anchors in cells, so coarser levels reach the large objects.
    top = max(large * stride / strides[-1], 1.2 * middling * stride / strides[-1], 2 * small)
    scales = (np.geomspace(small, top, 3) / stride).round(2).tolist()
    ratios = (facts.ratios * [0.9, 1, 1.1]).round(2).tolist()
    proposals = int(np.clip(round(12 * facts.crowd, -1), 100, 2000))
    sampled = multiple(np.clip(6 * facts.crowd * crop**2 / (short_side * long_side), 64, 256))
    starts_shipped = size != 'large' and stride == 16
    most_validated = length.pixels_to_validate(scale.validation) / (short_side * long_side)
    images = len(data.annotations('val', 'instances')['images'])
    subset = validation_subset(images, max(8, most_validated))
    body = f"""\
model = dict(
    type='HistFasterRCNN',
    precision='auto',
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        model_name={backbone.model_name!r},
        out_indices={indices},
        frozen_layers={backbone.frozen_layers!r},
    ),
    neck={backbone.fpn(stride, scale.channels)},
    rpn_head=dict(
        in_channels={scale.channels},
        feat_channels={scale.channels},
        anchor_generator=dict(
            scales={scales}, ratios={ratios}, strides={strides}
        ),
    ),
    roi_head=dict(
        type='HistRoIHead',
        num_voters=32,
        bbox_roi_extractor=dict(
            _delete_=True, type='MatmulRoIExtractor', stride={stride}, output_size=5
        ),
        bbox_head=dict(
            in_channels={scale.channels},
            roi_feat_size=5,
            fc_out_channels=512,
            num_classes={len(data.info['objects'])},
            reg_class_agnostic=True,
        ),
    ),
    train_cfg=dict(
        rpn=dict(assigner=dict(pos_iou_thr=0.6, min_pos_iou=0.15)),
        rpn_proposal=dict(nms_pre={3 * sampled}, max_per_img={3 * sampled}),
        rcnn=dict(sampler=dict(num={sampled}, pos_fraction=0.4)),
    ),
    test_cfg=dict(
        rpn=dict(nms_pre={3 * proposals}, max_per_img={proposals}),
        rcnn=dict(score_thr=0.01, max_per_img={max(100, proposals // 4)}, report_stages=True),
    ),
)

load_image, load_boxes = dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')
resize = dict(type='Resize', scale=({long_side}, {long_side}), keep_ratio=True)
train_pipeline = [
    dict(type='Cached', transforms=[load_image, load_boxes, resize]),
    dict(type='ZoomMosaic', crop_size=({crop}, {crop}), zoom=(0.7, 1.4), prob=0.5),
    dict(type='RandomFlip', prob=0.5),
    dict(type='RandomTone'),
    dict(type='PackDetInputs'),
]
test_pipeline = [load_image, resize, load_boxes, dict(type='PackDetInputs')]
dataset = dict(type='PreparedDetDataset', name=data)
train_dataloader = dict(
    batch_size={scale.batch},
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(dataset, split='train', pipeline=train_pipeline),
)
scored = dict(dataset, test_mode=True, pipeline=test_pipeline)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(scored, split='val'{subset}),
)
test_dataloader = dict(val_dataloader, dataset=dict(scored, split='test'))
val_evaluator = test_evaluator = dict(type='StageMetric', metric=dict(type='CocoMetric'))

{adamw(1e-3, 0.05, backbone.rate_share)}
{two_phases(length, 'coco/bbox_mAP')}"""
    if starts_shipped:
        body += f"phases[0]['load_from'] = {SHIPPED!r}\n"
    start = 'the shipped detector' if starts_shipped else 'ImageNet'
    choices = [
        f'Model: Faster R-CNN on {backbone.title} from stride {stride}, starting from {start}.',
        f'Images: about {facts.long_side:.0f} by {facts.short_side:.0f} px, and the smaller '
        f'objects are {facts.sizes[0]:.0f} px across, so they are used at {long_side} px.',
        f'Boxes: anchors of {small:.0f} to {top * strides[-1] / stride:.0f} px, and {proposals} '
        f'proposals for up to {facts.crowd:.0f} objects in an image.',
        f'Steps: {scale.batch} crops of {crop} px, half of them mosaics.',
    ]
    bases = ["'mmdet::_base_/models/faster-rcnn_r50_fpn.py'", shipped_base('det_runtime')]
    return Recipe(bases, body, choices)
