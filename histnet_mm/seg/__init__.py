"""HistNet for MMSegmentation. Importing this registers its models, data set and metric."""

from histnet_mm import engine  # the runner, which configs name
from histnet_mm.seg import (
    backbone,
    cascade,
    dataset,
    loss,
    metric,
    remedies,
    segmentor,
    special_heads,
    transforms,
    tta,
    vgg_heads,
)
from histnet_mm.seg.heads import HistHeadMixin

__all__ = [
    'HistHeadMixin',
    'backbone',
    'cascade',
    'dataset',
    'engine',
    'loss',
    'metric',
    'remedies',
    'segmentor',
    'special_heads',
    'transforms',
    'tta',
    'vgg_heads',
]
