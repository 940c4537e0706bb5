"""Segment images."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from histnet_mm.tasks.inferencer import HostInferencer
from histnet_mm.visualization.overlays import draw_mask


class SegInferencer(HostInferencer):
    """Gives each image's (H, W) array of indices into ``classes``."""

    task = 'seg'

    def setup(self) -> None:
        super().setup()
        self.model.test_cfg.update(keep_logits=False, report_stages=False)

    def predict(self, images: Sequence[np.ndarray]) -> list[np.ndarray]:
        dtype = np.uint8 if len(self.classes) <= 256 else np.uint16
        return [s.pred_sem_seg.data[0].cpu().numpy().astype(dtype) for s in self.samples(images)]

    def picture(self, image: np.ndarray, result: np.ndarray) -> Image.Image:
        return draw_mask(image, result, self.classes, self.palette)

    def label_image(self, result: np.ndarray) -> Image.Image:
        labels = Image.fromarray(result)
        if result.dtype == np.uint8:
            labels.putpalette(np.array(self.palette, np.uint8).tobytes())
        return labels
