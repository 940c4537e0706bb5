"""HistNet for MMSegmentation. Importing this registers its models, data set and metric."""

from histnet_mm.seg import backbone, dataset, loss, metric, remedies, segmentor, tta, vgg_heads
from histnet_mm.seg.heads import HistHeadMixin

__all__ = [
    'HistHeadMixin',
    'backbone',
    'dataset',
    'loss',
    'metric',
    'remedies',
    'segmentor',
    'tta',
    'vgg_heads',
]
