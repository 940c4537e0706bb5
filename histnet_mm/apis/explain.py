"""``histnet-mm explain``: draw what a model makes of one image."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import torch

from histnet_mm.apis.inferencers import Detections, load_inferencer
from histnet_mm.data.images import read_rgb
from histnet_mm.errors import InputError
from histnet_mm.ops import LearnableHistogram
from histnet_mm.visualization import figures, overlays
from histnet_mm.visualization.figures import Panel

Panels = list[tuple[str, Panel]]


def run_with_histograms(inferencer: Any, image: np.ndarray) -> tuple[Any, Panels]:
    """Return the host's data sample, and two panels for each histogram on the image's way."""
    seen: dict[Any, np.ndarray] = {}

    def keep_first(module: Any, inputs: Any, output: torch.Tensor) -> None:
        seen.setdefault(module, output[0].numpy(force=True))

    layers = {
        m: n for n, m in inferencer.model.named_modules() if isinstance(m, LearnableHistogram)
    }
    handles = [layer.register_forward_hook(keep_first) for layer in layers]
    (sample,) = inferencer.samples([image])
    for handle in handles:
        handle.remove()
    panels: Panels = []
    for layer, histogram in seen.items():
        names = [*inferencer.classes, 'background']
        if 'neck' in layers[layer]:
            names = [f'latent {index}' for index in range(len(histogram))]
        centers, slopes = layer.centers.numpy(force=True), layer.slopes.numpy(force=True)
        panels.append(('histogram', figures.votes(histogram, centers, names)))
        panels.append(
            ('learned bins', figures.bins(centers, slopes, figures.busiest(histogram, 4), names))
        )
    return sample, panels


def _seg_panels(inferencer: Any, image: np.ndarray) -> Panels:
    inferencer.model.test_cfg.update(report_stages=True)
    sample, histograms = run_with_histograms(inferencer, image)
    final = sample.pred_sem_seg.data[0].long().numpy(force=True)
    stages = [mask.numpy(force=True) for mask in sample.get('pred_stages', ())]
    masks = {f'stage {number}': mask for number, mask in enumerate(stages, 1)} | {
        'prediction': final
    }
    key = inferencer.classes, inferencer.palette
    panels = [('image', figures.picture(image))]
    panels += [(title, figures.labelled(mask, *key)) for title, mask in masks.items()]
    if stages:
        changed = stages[0] != final
        marked = np.where(changed[..., None], np.array(key[1], np.uint8)[final], image // 6 + 200)
        panels.append((f'changed by context: {changed.mean():.1%}', figures.picture(marked)))
    return panels + histograms


def _det_panels(inferencer: Any, image: np.ndarray) -> Panels:
    head: Any = getattr(inferencer.model, 'roi_head', None)
    outputs = []
    if hasattr(head, 'context'):
        head.test_cfg.update(report_stages=True)
        head.context.register_forward_hook(lambda _, __, output: outputs.append(output))
    sample, histograms = run_with_histograms(inferencer, image)
    stages = sample.pred_instances.get('stages', ())
    views = {f'stage {number}': stage for number, stage in enumerate(stages, 1)}
    panels = [('image', figures.picture(image))]
    for title, boxes in (views | {'prediction': sample.pred_instances.to_dict()}).items():
        found = Detections(*(boxes[k].numpy(force=True) for k in ('bboxes', 'scores', 'labels')))
        drawn = overlays.draw_boxes(
            image, found, inferencer.classes, inferencer.palette, figures.SIDE
        )
        panels.append((title, figures.picture(drawn)))
    if outputs and outputs[-1].logits[0].shape[2]:
        logits = outputs[-1].logits
        before, after = (
            x[0].softmax(0)[:-1].amax(1) for x in (logits[0], head.context.predict(logits))
        )
        moved = (after - before).abs().argsort(descending=True)[:6].tolist()
        names, changes = [inferencer.classes[i] for i in moved], (after - before)[moved].tolist()
        panels.append(
            ('changed by context', figures.bars(names, changes, "best box's probability"))
        )
    return panels + histograms


def _caption_panels(inferencer: Any, image: np.ndarray) -> Panels:
    """The paper's Fig. 6.3: each Convnet's last feature map with the highest mean."""
    from histnet_mm.caption.views import eval_view

    panels = [(textwrap.fill(inferencer.predict([image])[0], 36), figures.picture(image))]
    for name, convnet in inferencer.model.convnets.items():
        view = eval_view(image, convnet.size, square=True)
        batch = view[None].to(convnet.mean.device)
        top = convnet(batch)[0].topk(min(8, convnet.num_labels))
        labels = convnet.label_names()
        names = [labels[index] for index in top.indices]
        panels.append(
            (f'{name}: top labels', figures.bars(names, top.values.tolist(), 'probability'))
        )
        maps = convnet.last_feature_maps(batch)[0]
        active = maps[maps.mean((1, 2)).argmax()].numpy(force=True)
        panels.append(
            (f'{name}: most active map', figures.heat(view.permute(1, 2, 0).numpy(), active))
        )
    return panels


@torch.no_grad()
def explain(config: str, image: str, out: str | None = None, **model: Any) -> Path:
    path = Path(out or f'{Path(image).stem}-explained.png')
    if path.exists() or path.suffix.lower() not in ('.png', '.jpg', '.pdf', '.svg'):
        raise InputError(f'{path}: give --out a new .png, .jpg, .pdf or .svg file.')
    pixels, inferencer = read_rgb(Path(image)), load_inferencer(config, **model)
    draw = dict(seg=_seg_panels, det=_det_panels, caption=_caption_panels)[inferencer.task]
    figures.save_figure(draw(inferencer, pixels), path, 4)
    return path
