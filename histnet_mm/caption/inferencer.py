"""Describe images."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from histnet_mm.caption.captioner import Captioner
from histnet_mm.errors import InputError
from histnet_mm.tasks.inferencer import Inferencer
from histnet_mm.visualization.overlays import draw_caption


class CaptionInferencer(Inferencer):
    """Gives each image's caption."""

    task = 'caption'

    def setup(self) -> None:
        if not isinstance(self.model, Captioner):
            raise InputError(f"{self.cfg.filename} is a Convnet's config. Give a captioner's.")

    def predict(self, images: Sequence[np.ndarray]) -> list[str]:
        return self.model.caption(images)

    def picture(self, image: np.ndarray, result: str) -> Image.Image:
        return draw_caption(image, result)

    def annotations(self, result: str) -> list[dict]:
        return [dict(caption=result)]
