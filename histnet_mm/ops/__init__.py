"""Tensor operations. Nothing here imports an OpenMMLab package."""

from histnet_mm.ops.histogram import LearnableHistogram, learnable_histogram
from histnet_mm.ops.upsampled import upsampled_argmax, upsampled_cross_entropy

__all__ = [
    'LearnableHistogram',
    'learnable_histogram',
    'upsampled_argmax',
    'upsampled_cross_entropy',
]
