"""The generated scenes that the demo's picture shows."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from histnet_mm.data.images import read_rgb
from histnet_mm.data.prepared import Prepared
from histnet_mm.results import Detections


class Scene(NamedTuple):
    image: np.ndarray
    mask: np.ndarray
    boxes: Detections


def one_of_each_kind(folder: Path) -> list[Scene]:
    """Return the first test scene with boats and the first with birds."""
    data = Prepared(folder)
    scenes: dict[int, Scene] = {}
    coco = data.annotations('test', 'instances')
    for entry, (image, mask) in zip(coco['images'], data.annotations('test', 'masks'), strict=True):
        labels = np.asarray(Image.open(data.root / 'masks' / mask))
        own = [item for item in coco['annotations'] if item['image_id'] == entry['id']]
        boxes = np.array([item['bbox'] for item in own])
        boxes[:, 2:] += boxes[:, :2]
        truth = Detections(boxes, np.ones(len(own)), np.array([i['category_id'] - 1 for i in own]))
        scenes.setdefault(
            labels.max(), Scene(read_rgb(data.root / 'images' / image), labels, truth)
        )
    return [scenes[kind] for kind in sorted(scenes)]
