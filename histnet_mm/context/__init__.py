"""What segmentation and detection share: context encoders, context stages and the neck."""

from histnet_mm.context import drift
from histnet_mm.context.encoders import ContextEncoder
from histnet_mm.context.neck import HistogramNeck, HistogramNeckMixin
from histnet_mm.context.stages import ContextStages

__all__ = ['ContextEncoder', 'ContextStages', 'HistogramNeck', 'HistogramNeckMixin', 'drift']
