"""What ``explain`` and the demo draw for a segmentor."""

import copy

import numpy as np

from histnet_mm.context.pictures import histogram_of, histogram_panels, tap_histograms
from histnet_mm.seg.inferencer import SegInferencer
from histnet_mm.visualization import figures
from histnet_mm.visualization.figures import Panels
from histnet_mm.visualization.scenes import Scene


def explain(inferencer: SegInferencer, image: np.ndarray) -> Panels:
    model, histograms = tap_histograms(copy.copy(inferencer.model))
    model.test_cfg = type(model.test_cfg)(model.test_cfg, report_stages=True)
    (sample,) = inferencer.samples([image], model)
    final = sample.pred_sem_seg.data[0].long().numpy(force=True)
    stages = [mask.numpy(force=True) for mask in sample.get('pred_stages', ())]
    masks = {f'stage {number}': mask for number, mask in enumerate(stages, 1)}
    panels = [('image', figures.picture(image))]
    for title, mask in (masks | {'prediction': final}).items():
        panels.append((title, figures.labelled(mask, inferencer.classes, inferencer.palette)))
    if stages:
        changed, colors = stages[0] != final, np.array(inferencer.palette, np.uint8)
        marked = np.where(changed[..., None], colors[final], image // 6 + 200)
        panels.append((f'changed by context: {changed.mean():.1%}', figures.picture(marked)))
    return panels + histogram_panels(histograms, inferencer.classes)


def demo_panels(inferencers: dict[str, SegInferencer], scene: Scene) -> Panels:
    histnet = next(iter(inferencers.values()))
    masks = {title: each.predict([scene.image])[0] for title, each in reversed(inferencers.items())}
    panels = [('image', figures.picture(scene.image))]
    for title, mask in ({'truth': scene.mask} | masks).items():
        panels.append((title, figures.labelled(mask, histnet.classes, histnet.palette)))
    return panels + histogram_of(histnet, scene.image)
