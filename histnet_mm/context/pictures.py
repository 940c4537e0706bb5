"""Pictures of the histograms on an image's way through a model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from histnet_mm.models.tapping import Tap, tapped
from histnet_mm.ops import LearnableHistogram
from histnet_mm.tasks.inferencer import HostInferencer
from histnet_mm.visualization import figures
from histnet_mm.visualization.figures import Panels


def tap_histograms(model: Any) -> tuple[Any, dict[str, Tap]]:
    """Return a twin of the model that keeps what its histograms give."""
    taps = {}
    for name, module in list(model.named_modules()):
        if isinstance(module, LearnableHistogram):
            model, taps[name] = tapped(model, name)
    return model, taps


def histogram_of(inferencer: HostInferencer, image: np.ndarray) -> Panels:
    """Return the one panel of an image's first histogram."""
    model, taps = tap_histograms(inferencer.model)
    inferencer.samples([image], model)
    return histogram_panels(taps, inferencer.classes)[:1]


def histogram_panels(taps: dict[str, Tap], classes: Sequence[str]) -> Panels:
    """Return two panels for each histogram, from the first time that it ran."""
    panels: Panels = []
    for name, tap in taps.items():
        histogram = tap.outputs[0][0].numpy(force=True)
        rows = [*classes, 'background']
        if 'neck' in name:
            rows = [f'latent {index}' for index in range(len(histogram))]
        centers, slopes = tap.centers.numpy(force=True), tap.slopes.numpy(force=True)
        busiest = figures.busiest(histogram, 4)
        panels.append(('histogram', figures.votes(histogram, centers, rows)))
        panels.append(('learned bins', figures.bins(centers, slopes, busiest, rows)))
    return panels
