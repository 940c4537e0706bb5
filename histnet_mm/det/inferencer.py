"""Detect objects in images."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from histnet_mm.results import Detections
from histnet_mm.tasks.inferencer import HostInferencer
from histnet_mm.visualization.overlays import draw_boxes


class DetInferencer(HostInferencer):
    """Gives each image's :class:`Detections`, whose labels index ``classes``."""

    task = 'det'

    def setup(self) -> None:
        super().setup()
        if hasattr(self.model, 'roi_head'):
            self.model.roi_head.test_cfg.update(report_stages=False)

    def predict(self, images: Sequence[np.ndarray]) -> list[Detections]:
        found = (sample.pred_instances.cpu().numpy() for sample in self.samples(images))
        return [Detections(boxes.bboxes, boxes.scores, boxes.labels) for boxes in found]

    def picture(self, image: np.ndarray, result: Detections) -> Image.Image:
        return draw_boxes(image, result, self.classes, self.palette)

    def annotations(self, result: Detections) -> list[dict]:
        annotations = []
        for box, score, label in zip(*(column.tolist() for column in result), strict=True):
            left, top, right, bottom = box
            bbox = [round(value, 2) for value in (left, top, right - left, bottom - top)]
            annotations.append(dict(category_id=label, bbox=bbox, score=round(score, 4)))
        return annotations
