"""Run a trained model on files, folders or arrays. Threads may share one, and tasks a process."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from PIL import Image
from tqdm import tqdm

from histnet_mm.data.images import MAX_PIXELS, read_rgb, visible_files
from histnet_mm.data.intensity import to_rgb
from histnet_mm.data.palettes import palette_in
from histnet_mm.errors import InputError
from histnet_mm.tasks.configs import eval_dataset, scope_of
from histnet_mm.tasks.table import task_of
from histnet_mm.tasks.trained import config_and_weights, load_model

Input = str | Path | np.ndarray
BATCH = 8
BATCH_PIXELS = 1 << 20


def expand(inputs: Input | Iterable[Input]) -> list[Path | np.ndarray]:
    """Replace each folder by the images below it, in order."""
    expanded: list[Path | np.ndarray] = []
    for item in [inputs] if isinstance(inputs, str | Path | np.ndarray) else inputs:
        if isinstance(item, np.ndarray):
            expanded.append(item)
        elif not Path(item).is_dir():
            expanded.append(Path(item))
        elif images := visible_files(Path(item)):
            expanded += images
        else:
            raise InputError(f'{item} holds no images.')
    return expanded


def batches(items: Iterable) -> Iterator[list]:
    iterator = iter(items)
    while batch := list(islice(iterator, BATCH)):
        yield batch


class Inferencer:
    """Call it with an image file, a folder, an RGB array or a list of them. It returns a list.

    Args:
        config: A run's folder; or a config, its file, or the name of a shipped one.
        weights: A file, URL, zoo name or ``hf://USER/REPO``. By default they are the run's, or
            the zoo's for the config.
        options: Overrides by dotted key, as ``--cfg-options``.
    """

    task: ClassVar[str]
    classes: Sequence[str] = ()

    def __init__(
        self,
        config: str | Path | Config,
        weights: str | Path | None = None,
        device: str | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.cfg, weights = config_and_weights(config, weights, options)
        if (task := task_of(self.cfg).inferencer.task) != self.task:
            raise InputError(f'{type(self).__name__} cannot run a {task} config.')
        self.model = load_model(self.cfg, weights).to(device or get_device())
        self.setup()

    def setup(self) -> None:
        """Finish construction, once there is a model."""

    def read(self, image: Path | np.ndarray) -> np.ndarray:
        """Return 8-bit RGB pixels, scaled as the model's training images were."""
        intensity = self.model.dataset_meta.get('intensity')
        if isinstance(image, Path):
            return read_rgb(image, intensity)
        if intensity and image.dtype != np.uint8:
            image = to_rgb(image, intensity)
        if (
            image.dtype != np.uint8
            or image.shape[2:] != (3,)
            or not 0 < image.size <= 3 * MAX_PIXELS
        ):
            raise InputError(
                f'An image must be (H, W, 3) uint8 RGB of at most {MAX_PIXELS:,} pixels, '
                f'not {image.shape} {image.dtype}.'
            )
        return image

    def predict(self, images: Sequence[np.ndarray]) -> list:
        """Return the results of a few RGB arrays."""
        raise NotImplementedError

    def __call__(self, inputs: Input | Iterable[Input]) -> list:
        images = map(self.read, tqdm(expand(inputs), unit='image', leave=False, delay=2))
        return [result for batch in batches(images) for result in self.predict(batch)]

    def picture(self, image: np.ndarray, result: Any) -> Image.Image:
        """Draw a result on its image."""
        raise NotImplementedError

    def annotations(self, result: Any) -> list[dict]:
        """Return a result's entries in COCO's format, without their ids."""
        return []

    def label_image(self, result: Any) -> Image.Image | None:
        """Return a result as an image of labels, if it is one."""
        return None


class HostInferencer(Inferencer):
    """Run a host's test pipeline and ``test_step``."""

    def setup(self) -> None:
        steps = eval_dataset(self.cfg)['pipeline']
        with scope_of(self.cfg):
            self.pipeline = Compose([step for step in steps if 'Load' not in step['type']])
        self.classes = list(self.model.dataset_meta['classes'])
        self.palette = palette_in(self.model.dataset_meta)

    @torch.no_grad()
    def samples(self, images: Sequence[np.ndarray], model: Any = None) -> list:
        """Return the host's data samples. Only equal shapes share a batch, so none is padded.

        Args:
            model: A twin of the model to run in its place.
        """
        packed = []
        for image in images:
            shape, bgr = image.shape[:2], np.ascontiguousarray(image[..., ::-1])
            meta = dict(img_shape=shape, ori_shape=shape, scale_factor=(1.0, 1.0))
            packed.append(self.pipeline(dict(meta, img=bgr, img_path=None, img_id=0)))
        samples, model = [], model or self.model
        for shape, run in groupby(packed, key=lambda item: item['inputs'].shape):
            items, step = list(run), max(1, BATCH_PIXELS // (shape[1] * shape[2]))
            for first in range(0, len(items), step):
                samples += model.test_step(pseudo_collate(items[first : first + step]))
        return samples
