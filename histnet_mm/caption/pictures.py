"""What ``explain`` draws for a captioner."""

import textwrap

import numpy as np

from histnet_mm.caption.inferencer import CaptionInferencer
from histnet_mm.caption.views import eval_view
from histnet_mm.visualization import figures
from histnet_mm.visualization.figures import Panels


def captioned(inferencer: CaptionInferencer, image: np.ndarray) -> Panels:
    return [(textwrap.fill(inferencer.predict([image])[0], 36), figures.picture(image))]


def explain(inferencer: CaptionInferencer, image: np.ndarray) -> Panels:
    """The paper's Fig. 6.3: each Convnet's last feature map with the highest mean."""
    panels = captioned(inferencer, image)
    for name, convnet in inferencer.model.convnets.items():
        view = eval_view(image, convnet.size, square=True)
        batch = view[None].to(convnet.mean.device)
        top, labels = convnet(batch)[0].topk(min(8, convnet.num_labels)), convnet.label_names()
        bars = figures.bars([labels[i] for i in top.indices], top.values.tolist(), 'probability')
        maps = convnet.last_feature_maps(batch)[0]
        active = maps[maps.mean((1, 2)).argmax()].numpy(force=True)
        heat = figures.heat(view.permute(1, 2, 0).numpy(), active)
        panels += [(f'{name}: top labels', bars), (f'{name}: most active map', heat)]
    return panels
