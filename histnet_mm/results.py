"""What a detector returns for one image."""

from typing import NamedTuple

import numpy as np


class Detections(NamedTuple):
    """Boxes (R, 4) as left, top, right and bottom in the image's pixels, best first."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray
