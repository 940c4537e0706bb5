"""What a careful user would write without this package: a library's model in a plain loop.

Both keep the decoded images in memory, augment them, warm up, and decay the rate by the clock.
"""

import time
from collections import OrderedDict
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import cv2
import numpy as np
import timm
import torch
import torch.nn.functional as F
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.ops import FeaturePyramidNetwork
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from histnet_mm.data.images import read_rgb
from histnet_mm.data.prepared import VOID, Prepared
from histnet_mm.seg.metric import scores_from_areas

MEAN, STD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
decoded = cache(read_rgb)


def as_tensor(image: np.ndarray, augment: bool = False) -> Tensor:
    pixels = torch.from_numpy(np.ascontiguousarray(image)).permute(2, 0, 1) / 255
    if not augment:
        return pixels
    contrast, brightness = np.random.uniform(-0.2, 0.2, 2)
    return ((pixels - 0.5) * (1 + contrast) + 0.5 + brightness / 2).clamp(0, 1)


class Rival:
    model: nn.Module
    rate: float

    def loss(self) -> Tensor:
        """Return the loss of a random batch."""
        raise NotImplementedError

    def train(self, minutes: float) -> int:
        np.random.seed(0)
        trained = [p for p in self.model.parameters() if p.requires_grad]
        optimizer = torch.optim.AdamW(trained, self.rate, fused=True)
        started, steps = time.monotonic(), 0
        while (progress := (time.monotonic() - started) / 60 / minutes) < 1:
            warmup = min(1, 0.1 + progress / 0.03)
            optimizer.param_groups[0]['lr'] = self.rate * warmup * (1 - progress) ** 0.9
            optimizer.zero_grad()
            self.loss().backward()
            optimizer.step()
            steps += 1
        self.model.eval()
        return steps


class MaskRival(Rival):
    """smp's FPN with its defaults, on batches of eight 256 px crops."""

    rate = 1e-3

    def __init__(self, data: Prepared, backbone: str) -> None:
        import segmentation_models_pytorch as smp

        self.data, self.classes = data, len(data.info['classes'])
        self.rows = data.annotations('train', 'masks')
        self.model = smp.FPN(f'tu-{backbone}', encoder_weights=True, classes=self.classes)
        self.model.to(memory_format=torch.channels_last)

    def _pair(self, row: list[str]) -> tuple[np.ndarray, np.ndarray]:
        root = self.data.root
        return decoded(root / 'images' / row[0]), decoded(root / 'masks' / row[1])[..., 0]

    def _crop(self) -> tuple[Tensor, Tensor]:
        image, mask = self._pair(self.rows[np.random.randint(len(self.rows))])
        zoom = np.random.uniform(0.75, 1.5)
        top, left = (np.random.uniform(0, max(0, zoom * side - 256)) for side in mask.shape)
        move = np.array([[zoom, 0, -left], [0, zoom, -top]])
        image = cv2.warpAffine(image, move, (256, 256), borderValue=(124, 116, 104))
        mask = cv2.warpAffine(
            np.ascontiguousarray(mask), move, (256, 256), flags=cv2.INTER_NEAREST, borderValue=VOID
        )
        if np.random.rand() < 0.5:
            image, mask = image[:, ::-1], mask[:, ::-1]
        return (as_tensor(image, augment=True) - MEAN) / STD, torch.from_numpy(mask.astype(int))

    def loss(self) -> Tensor:
        images, masks = map(torch.stack, zip(*(self._crop() for _ in range(8)), strict=True))
        return F.cross_entropy(self.model(images), masks, ignore_index=VOID)

    @torch.no_grad()
    def score(self) -> float:
        areas = np.zeros((3, self.classes))
        for row in self.data.annotations('test', 'masks'):
            image, mask = self._pair(row)
            height, width = mask.shape
            padded = F.pad((as_tensor(image) - MEAN) / STD, (0, -width % 32, 0, -height % 32))
            found = self.model(padded[None])[0, :, :height, :width].argmax(0).numpy()
            found, truth = found[mask != VOID], mask[mask != VOID]
            counted = truth[found == truth], found, truth
            areas += [np.bincount(labels, minlength=self.classes) for labels in counted]
        return scores_from_areas(areas)['mIoU']


class Pyramid(nn.Module):
    """A timm network as torchvision builds its mobile detector's: two levels, and frozen norms."""

    out_channels = 256

    def __init__(self, name: str) -> None:
        super().__init__()
        self.body = timm.create_model(
            name, pretrained=True, features_only=True, out_indices=(-2, -1)
        )
        timm.utils.freeze(self.body, [name for name, _ in self.body.named_children()][:2])
        timm.layers.freeze_batch_norm_2d(self.body)
        self.fpn = FeaturePyramidNetwork(self.body.feature_info.channels(), 256, LastLevelMaxPool())

    def forward(self, images: Tensor) -> dict[str, Tensor]:
        return self.fpn(OrderedDict(zip('01', self.body(images), strict=True)))


class BoxRival(Rival):
    """torchvision's Faster R-CNN with settings for a CPU, on batches of four whole images."""

    rate = 3e-4

    def __init__(self, data: Prepared, backbone: str) -> None:
        self.data = data
        self.coco = self._coco('train')
        self.categories = sorted(self.coco.cats)
        sides = np.median([sorted((i['width'], i['height'])) for i in self.coco.imgs.values()], 0)
        short_side, long_side = map(int, sides)
        self.model = FasterRCNN(
            Pyramid(backbone),
            len(self.categories) + 1,
            min_size=[round(share * short_side) for share in (0.7, 0.85, 1)],
            max_size=long_side,
            rpn_anchor_generator=AnchorGenerator(((16, 32, 64, 128, 256),) * 3, ((0.5, 1, 2),) * 3),
            # The defaults, 2,000 proposals and 512 boxes, would take most of a CPU's step.
            rpn_pre_nms_top_n_train=500,
            rpn_post_nms_top_n_train=500,
            box_batch_size_per_image=128,
            box_score_thresh=0.01,
        )

    def _coco(self, split: str) -> COCO:
        with redirect_stdout(StringIO()):
            return COCO(self.data.annotation_file(split, 'instances'))

    def _path(self, image: dict) -> Path:
        return self.data.root / 'images' / image['file_name']

    def _sample(self, image_id: int) -> tuple[Tensor, dict[str, Tensor]]:
        image, objects = (
            decoded(self._path(self.coco.imgs[image_id])),
            self.coco.imgToAnns[image_id],
        )
        boxes = torch.tensor([item['bbox'] for item in objects], dtype=torch.float32).view(-1, 4)
        if np.random.rand() < 0.5:
            image, boxes[:, 0] = image[:, ::-1], image.shape[1] - boxes[:, 0] - boxes[:, 2]
        boxes[:, 2:] += boxes[:, :2]
        labels = [1 + self.categories.index(item['category_id']) for item in objects]
        return as_tensor(image, augment=True), dict(boxes=boxes, labels=torch.tensor(labels).long())

    def loss(self) -> Tensor:
        batch = map(self._sample, np.random.choice(list(self.coco.imgs), 4))
        return sum(self.model(*map(list, zip(*batch, strict=True))).values())

    @torch.no_grad()
    def score(self) -> float:
        coco, results = self._coco('test'), []
        for image in coco.imgs.values():
            (found,) = self.model([as_tensor(read_rgb(self._path(image)))])
            found['boxes'][:, 2:] -= found['boxes'][:, :2]
            columns = (found[key].tolist() for key in ('boxes', 'scores', 'labels'))
            for box, score, label in zip(*columns, strict=True):
                category = self.categories[label - 1]
                results.append(
                    dict(image_id=image['id'], category_id=category, bbox=box, score=score)
                )
        with redirect_stdout(StringIO()):
            scorer = COCOeval(coco, coco.loadRes(results), 'bbox')
            scorer.evaluate(), scorer.accumulate(), scorer.summarize()
        return 100 * scorer.stats[1]
