"""What ``explain`` and the demo draw for a detector."""

import numpy as np
from torch import Tensor

from histnet_mm.context.pictures import histogram_of, histogram_panels, tap_histograms
from histnet_mm.det.inferencer import DetInferencer
from histnet_mm.models.tapping import tapped
from histnet_mm.results import Detections
from histnet_mm.visualization import figures, overlays
from histnet_mm.visualization.figures import Panel, Panels
from histnet_mm.visualization.scenes import Scene


def _boxes(inferencer: DetInferencer, image: np.ndarray, found: Detections) -> Panel:
    key = inferencer.classes, inferencer.palette
    return figures.picture(overlays.draw_boxes(image, found, *key, figures.SIDE))


def explain(inferencer: DetInferencer, image: np.ndarray) -> Panels:
    (model, histograms), stages = tap_histograms(inferencer.model), None
    if hasattr(getattr(model, 'roi_head', None), 'context'):
        model, stages = tapped(model, 'roi_head.context')
        test_cfg = model.roi_head.test_cfg
        model.roi_head.test_cfg = type(test_cfg)(test_cfg, report_stages=True)
    (sample,) = inferencer.samples([image], model)
    by_stage = sample.pred_instances.get('stages', ())
    views = {f'stage {number}': stage for number, stage in enumerate(by_stage, 1)}
    panels = [('image', figures.picture(image))]
    for title, boxes in (views | {'prediction': sample.pred_instances.to_dict()}).items():
        found = Detections(*(boxes[k].numpy(force=True) for k in ('bboxes', 'scores', 'labels')))
        panels.append((title, _boxes(inferencer, image, found)))
    if stages and stages.outputs and stages.outputs[-1].logits[0].shape[2]:
        logits = stages.outputs[-1].logits
        changes = _best_probabilities(stages.predict(logits)) - _best_probabilities(logits[0])
        moved = changes.abs().argsort(descending=True)[:6].tolist()
        names = [inferencer.classes[label] for label in moved]
        bars = figures.bars(names, changes[moved].tolist(), "best box's probability")
        panels.append(('changed by context', bars))
    return panels + histogram_panels(histograms, inferencer.classes)


def _best_probabilities(logits: Tensor) -> Tensor:
    """Map one image's logits (1, classes with the background, boxes) to each class's best."""
    return logits[0].softmax(0)[:-1].amax(1)


def demo_panels(inferencers: dict[str, DetInferencer], scene: Scene) -> Panels:
    histnet = next(iter(inferencers.values()))
    found = {title: each.predict([scene.image])[0] for title, each in reversed(inferencers.items())}
    panels = [('image', figures.picture(scene.image))]
    for title, boxes in ({'truth': scene.boxes} | found).items():
        panels.append((title, _boxes(histnet, scene.image, boxes)))
    return panels + histogram_of(histnet, scene.image)
