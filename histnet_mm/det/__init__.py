"""HistNet for MMDetection. Importing this registers its heads, detector, data set and metric."""

from histnet_mm import engine  # the runner, which configs name
from histnet_mm.det import (
    bbox_head,
    cascade,
    dataset,
    detector,
    metric,
    roi_extractors,
    roi_head,
    transforms,
)

__all__ = [
    'bbox_head',
    'cascade',
    'dataset',
    'detector',
    'engine',
    'metric',
    'roi_extractors',
    'roi_head',
    'transforms',
]
