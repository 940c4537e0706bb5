"""What the tasks' models share: backbones, precision and freezing."""

from histnet_mm.models import backbones, vgg

__all__ = ['backbones', 'vgg']
