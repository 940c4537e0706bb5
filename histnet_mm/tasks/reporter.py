"""What a task gives to a test's report."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from histnet_mm.visualization.report.markup import Html

EXAMPLES = 8
CHANGED_EXAMPLES = 4
"""How many of the worst images are shown, and how many of those that context changed most."""
NO_CONTROL = (
    'Stage 1 is this model without its context, and the prediction is with it. The two were '
    "trained together, so their difference is not HistNet's gain. That takes a control."
)


@dataclass
class Findings:
    scores: dict[str, float]
    """The content of ``scores.json``."""
    headline: dict[str, str]
    """The figures at the top of the page, by their titles."""
    sections: list[Html | None] = field(default_factory=list)
    per_image: dict[str, np.ndarray] = field(default_factory=dict)
    """What ``Task.read_reported`` needs, if the task's runs can be compared."""


class Reporter(ABC):
    """Watch one test. Each process has its own, and the first one gets all their records.

    Args:
        model: The model without its wrappers. It may be asked to report its stages.
        loop: The test loop, with its data set and evaluator.
    """

    subject: ClassVar[str]
    curves: ClassVar[dict[str, tuple[str, float]]]
    """The validation scores to draw: a title and a factor, by the end of the key in the log."""

    def __init__(self, model: Any, loop: Any) -> None:
        self.model, self.dataset = model, loop.dataloader.dataset
        meta = getattr(self.dataset, 'metainfo', {})
        self.meta: dict = meta[0] if isinstance(meta, list) else meta  # a ConcatDataset's parts'

    @abstractmethod
    def record(self, output: Any) -> Any:
        """Reduce the model's output for one image to something small that can be pickled."""

    @abstractmethod
    def findings(self, records: list, evaluated: dict[str, float], split: str) -> Findings:
        """Sum up every image's record.

        Args:
            evaluated: The scores of the config's evaluator.
            split: What to call the images: ``'test'``, ``'validation'`` or ``'training'``.
        """
