"""Tensor operations. Nothing here imports an OpenMMLab package."""

from histnet_mm.ops.histogram import LearnableHistogram, learnable_histogram
from histnet_mm.ops.upsampled import fused_cross_entropy, upsampled_argmax

__all__ = [
    'LearnableHistogram',
    'fused_cross_entropy',
    'learnable_histogram',
    'upsampled_argmax',
]
