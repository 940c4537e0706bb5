"""The demo's picture."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from histnet_mm.apis.explain import Panels, run_with_histograms
from histnet_mm.apis.inferencers import Detections
from histnet_mm.data.images import read_rgb
from histnet_mm.data.prepared import Prepared
from histnet_mm.visualization import figures, overlays


def _first_of_each_kind(folder: Path) -> list[tuple[np.ndarray, np.ndarray, Detections]]:
    """Return the first test scene with boats and the first with birds: image, mask and boxes."""
    data = Prepared(folder / 'scenes')
    scenes: dict[int, tuple] = {}
    coco = data.annotations('test', 'instances')
    for entry, (image, mask) in zip(coco['images'], data.annotations('test', 'masks'), strict=True):
        labels = np.asarray(Image.open(data.root / 'masks' / mask))
        own = [item for item in coco['annotations'] if item['image_id'] == entry['id']]
        boxes = np.array([item['bbox'] for item in own])
        boxes[:, 2:] += boxes[:, :2]
        truth = Detections(boxes, np.ones(len(own)), np.array([i['category_id'] - 1 for i in own]))
        scenes.setdefault(labels.max(), (read_rgb(data.root / 'images' / image), labels, truth))
    return [scenes[kind] for kind in sorted(scenes)]


def compare(base: Any, histnet: Any, folder: Path) -> None:
    panels: Panels = []
    key = histnet.classes, histnet.palette
    for image, mask, boxes in _first_of_each_kind(folder):
        panels.append(('image', figures.picture(image)))
        results = {
            'truth': mask if base.task == 'seg' else boxes,
            'base alone': base.predict([image])[0],
            'HistNet': histnet.predict([image])[0],
        }
        for title, result in results.items():
            if base.task == 'seg':
                panels.append((title, figures.labelled(result, *key)))
            else:
                panels.append(
                    (title, figures.picture(overlays.draw_boxes(image, result, *key, figures.SIDE)))
                )
        panels.append(run_with_histograms(histnet, image)[1][0])
    figures.save_figure(panels, folder / 'demo.png', columns=5)


def captions(captioner: Any, folder: Path) -> None:
    images = [image for image, _, _ in _first_of_each_kind(folder)]
    pairs = zip(captioner.predict(images), images, strict=True)
    figures.save_figure([(t, figures.picture(i)) for t, i in pairs], folder / 'demo.png', columns=2)
