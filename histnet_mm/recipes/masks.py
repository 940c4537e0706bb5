"""A segmentor for a set of masks."""

import textwrap
from typing import NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.prepared import Prepared
from histnet_mm.recipes.backbones import BACKBONES
from histnet_mm.recipes.common import (
    Length,
    Recipe,
    Size,
    adamw,
    multiple,
    shipped_base,
    spread,
    two_phases,
    validation_subset,
)
from histnet_mm.recipes.mask_facts import measure

THIN_ENOUGH = 16
"""Images are shrunk until the thinner classes are about this many pixels across."""
LONGEST_WHOLE = 768
"""An image that is longer than this, once shrunk, is tested by tiles."""


class Scale(NamedTuple):
    crop: int
    batch: int
    neck_channels: int
    head_channels: int
    validation: float
    """The megapixels of each validation, for each minute of training."""


SCALES: dict[Size, Scale] = {
    'small': Scale(256, 8, 64, 32, 3),
    'medium': Scale(256, 4, 96, 64, 1),
    'large': Scale(512, 8, 256, 128, 20),
}


def class_weights(shares: np.ndarray) -> list[float]:
    """Weigh a class by its share to the power -0.25, so that the mean pixel weighs 1."""
    weights = shares.clip(1e-4) ** -0.25
    return (weights / max(weights @ shares, 1e-4)).round(2).tolist()


def _short_validation(data: Prepared, most_pixels: float) -> str:
    rows = data.annotations('val', 'masks')
    pixels = []
    for _, name in spread(rows, 20):
        with Image.open(data.root / 'masks' / name) as mask:
            pixels.append(mask.width * mask.height)
    return validation_subset(len(rows), most_pixels / float(np.mean(pixels)))


def segmentor(data: Prepared, size: Size, length: Length) -> Recipe:
    facts, backbone, scale = measure(data), BACKBONES[size], SCALES[size]
    factor = max(THIN_ENOUGH / facts.thickness, scale.crop / facts.short_side)
    factor = 1 if factor > 0.7 else round(factor, 2)
    short_side, long_side = round(factor * facts.short_side), round(factor * facts.long_side)
    crop = min(scale.crop, multiple(short_side))
    stride = 4 if factor * facts.thickness < 1.25 * THIN_ENOUGH else 8
    strides, indices, _ = backbone.maps(stride)
    width = scale.neck_channels
    # Photos are brought to one size. From overhead, a larger image shows more at the same scale.
    if long_side > LONGEST_WHOLE or facts.is_overhead:
        tile = multiple(1.5 * crop)
        resize = f"dict(type='Resize', scale_factor={float(factor)}, keep_ratio=True)"
        # Each tile keeps its own histogram, as each training crop does.
        mode = f"mode='slide', crop_size={tile, tile}, stride={tile - 32, tile - 32}"
        mode += ', two_pass=False'
        testing = f'by {tile} px tiles'
    else:
        resize = f"dict(type='Resize', scale=({4 * long_side}, {short_side}), keep_ratio=True)"
        mode, testing = "mode='whole'", 'whole'
    flips = ['horizontal', 'vertical'] if facts.is_overhead else ['horizontal']
    flip_steps = ''.join(
        f"    dict(type='RandomFlip', prob=0.5, direction={d!r}),\n" for d in flips
    )
    weights = textwrap.fill(
        str(class_weights(facts.shares))[1:-1], 96, initial_indent='    ', subsequent_indent='    '
    )
    subset = _short_validation(data, length.pixels_to_validate(scale.validation) / factor**2)
    body = f"""\
class_weight = [
{weights}
]
model = dict(
    type='HistEncoderDecoder',
    precision='auto',
    data_preprocessor=dict(
        type='SegDataPreProcessor',
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size=({crop}, {crop}),
    ),
    backbone=dict(
        type='TimmBackbone',
        model_name={backbone.model_name!r},
        out_indices={indices},
        frozen_layers={backbone.frozen_layers!r},
    ),
    neck={backbone.fpn(stride, width)},
    decode_head=dict(
        type='HistFPNHead',
        in_channels={[width] * len(strides)},
        in_index={list(range(len(strides)))},
        feature_strides={strides},
        channels={scale.head_channels},
        num_classes={len(facts.shares)},
        dropout_ratio=0,
        norm_cfg=dict(type='SyncBN'),
        loss_decode=dict(type='CrossEntropyLoss', class_weight=class_weight, avg_non_ignore=True),
    ),
    test_cfg=dict(
        {mode},
        report_stages=True,
        keep_logits=False,
    ),
)

load_image, load_mask = dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')
resize = {resize}
train_pipeline = [
    dict(type='Cached', transforms=[load_image, load_mask, resize]),
    dict(type='RandomZoomCrop', crop_size=({crop}, {crop}), zoom=(0.75, 1.5)),
{flip_steps}\
    dict(type='RandomTone'),
    dict(type='PackSegInputs'),
]
test_pipeline = [load_image, resize, load_mask, dict(type='PackSegInputs')]
mirrors = [dict(type='RandomFlip', prob=0.0), dict(type='RandomFlip', prob=1.0)]
views = [[resize], mirrors, [load_mask], [dict(type='PackSegInputs')]]
tta_pipeline = [load_image, dict(type='TestTimeAug', transforms=views)]
dataset = dict(type='PreparedSegDataset', name=data)
train_dataloader = dict(
    batch_size={scale.batch},
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(dataset, split='train', pipeline=train_pipeline),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(dataset, split='val', pipeline=test_pipeline{subset}),
)
test_dataloader = dict(val_dataloader, dataset=dict(dataset, split='test', pipeline=test_pipeline))
val_evaluator = test_evaluator = dict(type='StageIoUMetric')

{adamw(2e-3, 0.01, backbone.rate_share)}
{two_phases(length, 'mIoU')}"""
    resolution = 'native resolution' if factor == 1 else f'{factor:.0%} of their size'
    choices = [
        f'Model: {backbone.title} with an FPN decoder at stride {stride}.',
        f'Images: about {facts.long_side:.0f} by {facts.short_side:.0f} px, and the thinner '
        f'classes are {facts.thickness:.0f} px across, so they are used at {resolution}.',
        f'Steps: {scale.batch} crops of {crop} px, with {" and ".join(flips)} flips and weights '
        f'for rare classes. Images are tested {testing}.',
    ]
    return Recipe([shipped_base('seg_runtime')], body, choices)
