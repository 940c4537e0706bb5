"""All that the runner and the commands need to know about a task."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from mmengine.config import Config
from torch import nn

from histnet_mm.checkpoints.fit import saved_dataset_meta
from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.errors import InputError

if TYPE_CHECKING:
    from histnet_mm.tasks.inferencer import Inferencer
    from histnet_mm.tasks.reporter import Reporter
    from histnet_mm.visualization.figures import Panels

LOADERS = ('train_dataloader', 'val_dataloader', 'test_dataloader')


def reads_prepared_data(cfg: Config) -> bool:
    parts = nested_dicts([cfg.get(loader) for loader in LOADERS])
    return any(str(part.get('type')).startswith('Prepared') for part in parts)


class ScoredImages(Protocol):
    """A test's results, kept by image so that they can be resampled."""

    truth: np.ndarray
    """Each image's pixels or objects of each class."""

    def scores(self, weights: np.ndarray) -> dict[str, float]: ...


class Task(ABC):
    """Segmentation, detection or captioning. Each package's ``task.py`` has one, as ``TASK``."""

    inferencer: ClassVar[type['Inferencer']]
    reporter: ClassVar[type['Reporter']]

    # Runs

    def mend(self, cfg: Config) -> None:
        """Work round the host's traps, in place, before a runner reads the config."""

    def relocate(self, cfg: Config, run: Path) -> None:
        """Make a finished run's config, in place, depend on no file outside its folder."""

    def model_config(self, cfg: Config, model: dict, checkpoint: Callable[[], dict | None]) -> dict:
        """Complete a model's config. ``checkpoint`` reads the file that it will load, if any."""
        return model

    def prepare_to_train(self, model: nn.Module) -> None:
        """Mend a built model, or refuse one whose first step would fail."""

    def check_class_count(self, cfg: Config, model: nn.Module, count: int) -> None:
        """Refuse a model with another number of classes than the prepared data in its config."""
        if reads_prepared_data(cfg):
            for setting, own in self.class_counts(model).items():
                if own != count:
                    raise InputError(f'{setting} is {own}, but the data has {count} classes.')

    def class_counts(self, model: nn.Module) -> dict[str, int]:
        """Return each head's number of classes, by its key in the config."""
        return {}

    def dataset_meta(self, cfg: Config, checkpoint: dict) -> dict:
        """Return what a trained model has to know of its data, such as the classes."""
        return saved_dataset_meta(checkpoint)

    # Testing

    @abstractmethod
    def keep_predictions(self, cfg: Config, out: str) -> None:
        """Make a test write its predictions to ``out``."""

    def keep_pictures(self, cfg: Config, folder: str) -> None:
        """Make the visualisation hook write to ``folder``."""
        cfg.visualizer.save_dir = folder

    def scored_files(self, cfg: Config) -> list[Path]:
        """Return the files that a test's evaluator writes and ``read_scored`` reads."""
        return []

    def read_reported(self, arrays: dict[str, np.ndarray], folder: Path) -> ScoredImages:
        """Take a report's ``Findings.per_image`` for ``histnet-mm compare``."""
        raise InputError(f'{folder}: compare takes the results of a segmentor or a detector.')

    def read_scored(self, path: Path, data: str) -> ScoredImages:
        """Read a test's file for ``histnet-mm compare``."""
        raise InputError(f'{path}: compare takes the results of a segmentor or a detector.')

    # Export

    def export_base(self, cfg: Config, model: Any, folder: Path) -> None:
        raise InputError('--base-only takes a segmentor or a detector.')

    def export_onnx(self, cfg: Config, model: Any, folder: Path) -> None:
        raise InputError('--onnx takes a segmentor.')

    # Pictures

    @abstractmethod
    def explain(self, inferencer: Any, image: np.ndarray) -> 'Panels':
        """Show what a model makes of one image."""

    # The demo

    demo_configs: ClassVar[dict[str, str]]
    """The configs by their titles. Any after the first is a control, which starts from its base."""

    def data_options(self, name: str) -> dict[str, Any]:
        """Return the overrides that point a demo config at a prepared data set."""
        return {f'{loader}.dataset.name': name for loader in LOADERS}

    @abstractmethod
    def headline(self, scores: dict[str, float]) -> dict[str, float]:
        """Pick the scores to print."""

    @abstractmethod
    def demo_panels(self, inferencers: dict[str, Any], scene: Any) -> 'Panels':
        """Return one row of the demo's picture, for a ``data.scenes`` image with its labels."""
