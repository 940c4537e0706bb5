"""Run a trained model on files, folders or arrays. Any number can share a process."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import Compose, pseudo_collate
from mmengine.device import get_device
from tqdm import tqdm

from histnet_mm.apis.configs import load_config, task_of
from histnet_mm.apis.models import eval_dataset, load_model, scope_of
from histnet_mm.data.images import MAX_PIXELS, read_rgb, visible_files
from histnet_mm.data.writer import default_palette
from histnet_mm.errors import InputError

Input = str | Path | np.ndarray
BATCH = 8
BATCH_PIXELS = 1 << 20


class Detections(NamedTuple):
    """Boxes (R, 4) as left, top, right and bottom in the image's pixels, best first."""

    boxes: np.ndarray
    scores: np.ndarray
    labels: np.ndarray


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


def as_rgb(image: Path | np.ndarray) -> np.ndarray:
    if isinstance(image, Path):
        return read_rgb(image)
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or not 0 < image.size <= 3 * MAX_PIXELS:
        raise InputError(
            f'An image must be (H, W, 3) uint8 RGB of at most {MAX_PIXELS:,} pixels, '
            f'not {image.shape} {image.dtype}.'
        )
    return image


def batches(items: Iterable) -> Iterator[list]:
    iterator = iter(items)
    while batch := list(islice(iterator, BATCH)):
        yield batch


class Inferencer:
    """Call it with an image file, a folder, an RGB array or a list of them. It returns a list.

    Args:
        config: A config, its file, or the name of a shipped one.
        weights: A file, URL, zoo name or ``hf://USER/REPO``; by default the zoo's for the config.
        options: Overrides by dotted key, as ``--cfg-options``.
    """

    task: str

    def __init__(
        self,
        config: str | Path | Config,
        weights: str | Path | None = None,
        device: str | None = None,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.cfg = load_config(config, options)
        if task_of(self.cfg) != self.task:
            raise InputError(f'{type(self).__name__} cannot run a {task_of(self.cfg)} config.')
        self.model = load_model(self.cfg, weights).to(device or get_device())
        self.setup()

    def setup(self) -> None:
        """Finish construction, once there is a model."""

    def predict(self, images: Sequence[np.ndarray]) -> list:
        """Return the results of a few RGB arrays."""
        raise NotImplementedError

    def __call__(self, inputs: Input | Iterable[Input]) -> list:
        images = expand(inputs)
        progress = tqdm(images, unit='image', leave=False, delay=2)
        return [
            result for batch in batches(map(as_rgb, progress)) for result in self.predict(batch)
        ]


class HostInferencer(Inferencer):
    """Run a host's test pipeline and ``test_step``."""

    def setup(self) -> None:
        steps = eval_dataset(self.cfg)['pipeline']
        with scope_of(self.cfg):
            self.pipeline = Compose([step for step in steps if 'Load' not in step['type']])
        self.classes: list[str] = list(self.model.dataset_meta['classes'])
        palette = self.model.dataset_meta.get('palette')
        self.palette = palette if isinstance(palette, list) else default_palette(len(self.classes))

    @torch.no_grad()
    def samples(self, images: Sequence[np.ndarray]) -> list:
        """Return the host's data samples. Only equal shapes share a batch, so none is padded."""
        packed = []
        for image in images:
            shape, bgr = image.shape[:2], np.ascontiguousarray(image[..., ::-1])
            meta = dict(img_shape=shape, ori_shape=shape, scale_factor=(1.0, 1.0))
            packed.append(self.pipeline(dict(meta, img=bgr, img_path=None, img_id=0)))
        samples = []
        with scope_of(self.cfg):
            for shape, run in groupby(packed, key=lambda item: item['inputs'].shape):
                items, step = list(run), max(1, BATCH_PIXELS // (shape[1] * shape[2]))
                for first in range(0, len(items), step):
                    samples += self.model.test_step(pseudo_collate(items[first : first + step]))
        return samples


class SegInferencer(HostInferencer):
    """Gives each image's (H, W) array of indices into ``classes``."""

    task = 'seg'

    def setup(self) -> None:
        super().setup()
        self.model.test_cfg.update(keep_logits=False, report_stages=False)

    def predict(self, images: Sequence[np.ndarray]) -> list[np.ndarray]:
        dtype = np.uint8 if len(self.classes) <= 256 else np.uint16
        return [s.pred_sem_seg.data[0].cpu().numpy().astype(dtype) for s in self.samples(images)]


class DetInferencer(HostInferencer):
    """Gives each image's :class:`Detections`, whose labels index ``classes``."""

    task = 'det'

    def setup(self) -> None:
        super().setup()
        if hasattr(self.model, 'roi_head'):
            self.model.roi_head.test_cfg.update(report_stages=False)

    def predict(self, images: Sequence[np.ndarray]) -> list[Detections]:
        found = (sample.pred_instances.cpu().numpy() for sample in self.samples(images))
        return [Detections(boxes.bboxes, boxes.scores, boxes.labels) for boxes in found]


class CaptionInferencer(Inferencer):
    """Gives each image's caption."""

    task = 'caption'

    def setup(self) -> None:
        if not hasattr(self.model, 'caption'):
            raise InputError(f"{self.cfg.filename} is a Convnet's config. Give a captioner's.")

    def predict(self, images: Sequence[np.ndarray]) -> list[str]:
        return self.model.caption(images)


def load_inferencer(
    config: str | Path | Config,
    weights: str | Path | None = None,
    device: str | None = None,
    options: dict[str, Any] | None = None,
) -> Any:
    """Return the inferencer for whichever task the config is of."""
    cfg = load_config(config, options)
    kinds = {kind.task: kind for kind in (SegInferencer, DetInferencer, CaptionInferencer)}
    return kinds[task_of(cfg)](cfg, weights, device)
