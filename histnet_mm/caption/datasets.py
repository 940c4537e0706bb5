"""Prepared data as the Convnets and the captioner read it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import torch
from mmengine.registry import DATASETS
from torch import Tensor
from torch.utils.data import Dataset

from histnet_mm.caption.attributes import image_atoms, top_attributes
from histnet_mm.caption.retrieval import Gallery
from histnet_mm.caption.views import eval_view, train_view
from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError


@dataclass(frozen=True)
class CaptionedImage:
    row: int
    """The image's place in its split, and so in the feature cache."""
    id: int
    captions: tuple[str, ...]
    features: np.ndarray | None = None
    gallery: Gallery | None = None
    """In retrieval, the sentences to score."""


def _by_image(name: str, split: str, kind: str) -> tuple[dict, list[Path], list[list[dict]]]:
    """Return a COCO-format file, its images' paths and each image's annotations."""
    prepared = Prepared(name)
    coco = prepared.annotations(split, kind)
    annotations: dict[int, list[dict]] = {image['id']: [] for image in coco['images']}
    for annotation in coco['annotations']:
        annotations[annotation['image_id']].append(annotation)
    paths = [prepared.root / 'images' / image['file_name'] for image in coco['images']]
    return coco, paths, list(annotations.values())


@DATASETS.register_module()
class CaptionDataset(Dataset):
    """One item per image, or for training one per caption. Features come from the cache.

    Args:
        limit: Use only the first images.
    """

    def __init__(
        self, name: str, split: str, pairs: bool = False, limit: int | None = None
    ) -> None:
        coco, paths, annotations = _by_image(name, split, 'captions')
        self.metainfo = dict(name=Path(name).name, intensity=Prepared(name).info.get('intensity'))
        self.paths = paths[:limit]
        self.images = [
            CaptionedImage(row, coco['images'][row]['id'], tuple(item['caption'] for item in items))
            for row, items in enumerate(annotations[:limit])
        ]
        self.captions = [caption for image in self.images for caption in image.captions]
        self.items = self.images
        if pairs:
            self.items = [
                CaptionedImage(i.row, i.id, (c,)) for i in self.images for c in i.captions
            ]

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: int) -> CaptionedImage:
        return self.items[index]


@DATASETS.register_module()
class MultiLabelDataset(Dataset):
    """Images with the set of objects in them, or of attributes in their captions.

    Args:
        per_group: How many entities, actions and attributes to mine from the *training* captions.
        augment: Crop and flip at random.
        limit: Use only the first images.
    """

    def __init__(
        self,
        name: str,
        split: str,
        labels: Literal['objects', 'attributes'],
        per_group: int = 100,
        size: int = 224,
        augment: bool = False,
        limit: int | None = None,
    ) -> None:
        if labels == 'objects':
            coco, paths, annotations = _by_image(name, split, 'instances')
            names = {category['id']: category['name'] for category in coco['categories']}
            classes = list(names.values())
            present = [{names[item['category_id']] for item in items} for items in annotations]
        elif labels == 'attributes':
            own, train = CaptionDataset(name, split), CaptionDataset(name, 'train')
            classes = top_attributes(image_atoms([i.captions for i in train.images]), per_group)
            atoms = image_atoms([image.captions for image in own.images])
            paths, present = own.paths, [{lemma for _, lemma in image} for image in atoms]
        else:
            raise InputError(f"labels is {labels!r}; choose 'objects' or 'attributes'.")
        self.metainfo = dict(classes=classes)
        self.paths, self.size, self.augment = paths[:limit], size, augment
        self.targets = torch.tensor([[c in image for c in classes] for image in present[:limit]])

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        path = self.paths[index]
        view = train_view(path, self.size) if self.augment else eval_view(path, self.size, True)
        return dict(inputs=view, data_samples=self.targets[index])
