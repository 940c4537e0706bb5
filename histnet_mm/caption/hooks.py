"""The hooks that ``CaptionRunner`` adds."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner

from histnet_mm.caption.captioner import Captioner
from histnet_mm.caption.datasets import CaptionDataset
from histnet_mm.caption.scaler import FeatureScaler
from histnet_mm.engine.checkpoint_hook import unwrap
from histnet_mm.errors import InputError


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


class FeatureCacheHook(Hook):
    """Point the captioner at the cached features of whichever split is about to be read."""

    def before_train(self, runner: Runner) -> None:
        model = unwrap(runner.model)
        self.training = model.load_features(runner.train_dataloader.dataset, training=True)
        if isinstance(model.scaler, FeatureScaler):
            model.data_preprocessor.caches = self.training
            model.scaler.fit(model.data_preprocessor.features(slice(None)))

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        unwrap(runner.model).data_preprocessor.caches = self.training

    def before_val(self, runner: Runner) -> None:
        self._evaluate_on(unwrap(runner.model), runner.val_dataloader.dataset)

    def before_test(self, runner: Runner) -> None:
        self._evaluate_on(unwrap(runner.model), runner.test_dataloader.dataset)

    def _evaluate_on(self, model: Captioner, dataset: CaptionDataset) -> None:
        model.data_preprocessor.caches = model.load_features(dataset, training=False)
        if model.retrieval:
            model.set_gallery(dataset.captions)
