"""Log sample predictions during training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from PIL import Image


@HOOKS.register_module()
class SamplePredictionHook(Hook):
    """Send the first validation images, with truth and prediction, to the visualiser's backends.

    The hosts' visualisation hooks have one switch, which would slow every test run as well.
    """

    def __init__(self, count: int = 3) -> None:
        self.count = count

    def after_val_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Sequence = ()
    ) -> None:
        if batch_idx < self.count and runner.rank == 0:
            image = np.array(Image.open(outputs[0].img_path).convert('RGB'))
            runner.visualizer.add_datasample(
                f'val_{batch_idx}', image, outputs[0], step=runner.iter
            )
