"""HistNet for MMSegmentation. Importing this registers its models, data set and metric."""

from histnet_mm.seg import dataset, loss, metric, remedies, segmentor, tta, vgg_heads
from histnet_mm.seg.heads import HistHeadMixin

__all__ = [
    'HistHeadMixin',
    'dataset',
    'loss',
    'metric',
    'remedies',
    'segmentor',
    'tta',
    'vgg_heads',
]
