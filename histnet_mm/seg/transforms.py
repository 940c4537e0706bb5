"""Training crops for segmentation."""

from collections.abc import Sequence

import cv2
from mmseg.registry import TRANSFORMS

from histnet_mm.tasks.transforms import random_view


@TRANSFORMS.register_module()
class RandomZoomCrop:
    """``RandomResize`` and then ``RandomCrop``, but only the crop is resized.

    Args:
        crop_size: The height and width. A smaller image is left to the preprocessor to pad.
        zoom: The range of the scale.
    """

    def __init__(self, crop_size: Sequence[int], zoom: Sequence[float] = (0.75, 1.5)) -> None:
        self.crop_size, self.zoom = crop_size, zoom

    def __call__(self, results: dict) -> dict:
        view = random_view(results['img'].shape, self.crop_size, self.zoom)
        results['img'] = view.of(results['img'])
        results['img_shape'] = results['img'].shape[:2]
        for key in results['seg_fields']:
            results[key] = view.of(results[key], cv2.INTER_NEAREST_EXACT)
        return results
