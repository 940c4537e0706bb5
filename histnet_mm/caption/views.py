"""The views of an image that the Convnets see, as uint8 RGB tensors (3, H, W)."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms import v2

from histnet_mm.data.images import read_rgb

MAX_ASPECT = 3  # a panorama is cropped to this, so that its cost stays bounded
Source = Path | np.ndarray


def _pil(source: Source) -> Image.Image:
    return Image.fromarray(source if isinstance(source, np.ndarray) else read_rgb(source))


def _tensor(image: Image.Image) -> Tensor:
    return torch.from_numpy(np.array(image)).permute(2, 0, 1)


def eval_view(source: Source, short_side: int, square: bool) -> Tensor:
    """Resize to a short side, keeping the central square or the whole image."""
    image = _pil(source)
    short = min(image.size)
    width, height = (min(side, short * (1 if square else MAX_ASPECT)) for side in image.size)
    left, top = (image.width - width) / 2, (image.height - height) / 2
    size = round(width * short_side / short), round(height * short_side / short)
    box = left, top, left + width, top + height
    return _tensor(image.resize(size, Image.Resampling.BICUBIC, box))


def train_view(source: Source, size: int) -> Tensor:
    """Take a large random crop, as a small one would lose labelled objects, and maybe flip it."""
    crop = v2.RandomResizedCrop(size, scale=(0.7, 1), interpolation=v2.InterpolationMode.BICUBIC)
    return _tensor(v2.RandomHorizontalFlip()(crop(_pil(source))))
