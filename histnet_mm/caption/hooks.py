"""The hooks that ``CaptionRunner`` adds."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner

from histnet_mm.caption.datasets import CaptionDataset
from histnet_mm.caption.retrieval import Gallery
from histnet_mm.caption.scaler import FeatureScaler
from histnet_mm.errors import InputError
from histnet_mm.models.wrappers import unwrap


class LabelCheckHook(Hook):
    """Refuse to train or score a loaded Convnet on data whose labels are not its own."""

    def before_train(self, runner: Runner) -> None:
        self._check(runner, runner.train_dataloader.dataset)

    def before_test(self, runner: Runner) -> None:
        self._check(runner, runner.test_dataloader.dataset)

    def _check(self, runner: Runner, dataset: Any) -> None:
        if unwrap(runner.model).label_names() != dataset.metainfo['classes']:
            raise InputError(
                "The checkpoint's labels are not the data's. To fine-tune it on other labels, set "
                'model.start_from in place of load_from.'
            )


class CachedSplit:
    """A split's cached features and, for retrieval, its sentences."""

    def __init__(self, runner: Runner, dataset: CaptionDataset, training: bool) -> None:
        if not isinstance(dataset, CaptionDataset):
            raise InputError(f'A captioner reads a CaptionDataset, not a {type(dataset).__name__}.')
        model = unwrap(runner.model)
        self.caches = model.load_features(dataset, training)
        self.gallery: Gallery | None = None
        if model.retrieval and not training:
            self.gallery = model.gallery_of(dataset.captions)

    def features(self, rows: list[int] | slice) -> np.ndarray:
        """Average each Convnet's scales, and join the Convnets."""
        return np.hstack([np.mean([s[rows] for s in scales], axis=0) for scales in self.caches])

    def complete(self, batch: list) -> None:
        features = self.features([image.row for image in batch])
        for index, image in enumerate(batch):
            batch[index] = replace(image, features=features[index], gallery=self.gallery)


class FeatureCacheHook(Hook):
    """Give each batch's images their cached features.

    The data set cannot: the features need the loaded Convnets, and its workers may have started.
    """

    def before_train(self, runner: Runner) -> None:
        self.training = CachedSplit(runner, runner.train_dataloader.dataset, training=True)
        if isinstance(scaler := unwrap(runner.model).scaler, FeatureScaler):
            scaler.fit(torch.from_numpy(self.training.features(slice(None))))

    def before_val(self, runner: Runner) -> None:
        self.scored = CachedSplit(runner, runner.val_dataloader.dataset, training=False)

    def before_test(self, runner: Runner) -> None:
        self.scored = CachedSplit(runner, runner.test_dataloader.dataset, training=False)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        self.training.complete(data_batch)

    def before_val_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        self.scored.complete(data_batch)

    before_test_iter = before_val_iter
