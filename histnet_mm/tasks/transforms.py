"""Pipeline steps for both hosts, fast enough to run in the training process.

On a CPU there is no core to spare for loader workers, and the hosts' own steps would take as long
as the model does: they decode a whole image for every crop, and resize it before cropping.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from mmengine.dataset import Compose
from mmengine.registry import TRANSFORMS


@TRANSFORMS.register_module()
class Cached:
    """Run steps that always give the same result once for each image, while there is room.

    Args:
        megabytes: The most that each process keeps.
    """

    def __init__(self, transforms: list[dict], megabytes: int = 1024) -> None:
        self.steps, self.room = Compose(transforms), megabytes << 20
        self.kept: dict[str, dict] = {}

    def __call__(self, results: dict) -> dict | None:
        path = results['img_path']
        if path not in self.kept:
            if (loaded := self.steps(results)) is None:
                return None
            arrays = [value for value in loaded.values() if isinstance(value, np.ndarray)]
            size = sum(array.nbytes for array in arrays)
            if size > self.room:
                return loaded
            for array in arrays:
                array.flags.writeable = False
            self.kept[path], self.room = loaded, self.room - size
        # Later steps may change boxes and lists in place, but cannot change the arrays.
        return {key: _own_copy(value) for key, value in self.kept[path].items()}


def _own_copy(value: Any) -> Any:
    if hasattr(value, 'clone'):
        return value.clone()
    return list(value) if isinstance(value, list) else value


@TRANSFORMS.register_module()
class RandomTone:
    """Change brightness, contrast and colour balance, by one table look-up.

    Args:
        strength: The largest change of brightness and contrast, as a share of the range.
    """

    def __init__(self, strength: float = 0.2) -> None:
        self.strength = strength

    def __call__(self, results: dict) -> dict:
        contrast, brightness = np.random.uniform(-self.strength, self.strength, 2)
        balance = 1 + np.random.uniform(-self.strength, self.strength, 3) / 4
        levels = (np.arange(256)[:, None] - 128) * (1 + contrast) + 128 * (1 + brightness)
        table = (levels * balance).round().clip(0, 255).astype(np.uint8)
        results['img'] = cv2.LUT(np.ascontiguousarray(results['img']), table[None])
        return results


class View(NamedTuple):
    """A window of an image, and the width and height that it is resized to."""

    rows: slice
    columns: slice
    size: tuple[int, int]

    def of(self, image: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
        return cv2.resize(image[self.rows, self.columns], self.size, interpolation=interpolation)


def random_view(shape: Sequence[int], crop: Sequence[int], zoom: Sequence[float]) -> View:
    """Draw what resizing by a factor in ``zoom`` and cropping to (height, width) would show."""
    factor = np.exp(np.random.uniform(*np.log(zoom)))
    windows, sizes = [], []
    for side, most in zip(shape[:2], crop, strict=True):
        length = min(side, max(1, round(most / factor)))
        # Drawn from a wider range, so that the borders are seen nearly as often as the middle.
        margin = length // 4
        start = np.clip(np.random.randint(-margin, side - length + margin + 1), 0, side - length)
        windows.append(slice(int(start), int(start) + length))
        sizes.append(most if length < side else min(most, max(1, round(side * factor))))
    return View(windows[0], windows[1], (sizes[1], sizes[0]))
