"""Context encoders: summarise a whole image in one vector. One class per row of Table 2.

Shapes: N images, K classes, B bins, C feature channels, S statistics, D context channels,
* the samples: an image's pixels or its boxes.
"""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.registry import MODELS
from torch import Tensor, nn

from histnet_mm.context.geometry import pyramid_cells
from histnet_mm.context.standardize import RunningStandardizer
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import Bins
from histnet_mm.ops import LearnableHistogram


def masked_mean(values: Tensor, mask: Tensor | None) -> Tensor:
    """Average (N, C, *) over the valid samples, giving zeros where there is none."""
    if mask is None:
        return values.flatten(2).mean(2)
    valid = mask.flatten(1)[:, None]
    return torch.where(valid, values.flatten(2), 0).sum(2) / valid.sum(2).clamp(min=1)


class ContextEncoder(nn.Module):
    """Take an image's statistics, standardise them, and pass them through one linear layer.

    A subclass defines ``statistics`` and tells this constructor their ``size``.

    Args:
        out_channels: D. The default is the paper's K * B.
        standardize: False follows the paper.
    """

    def __init__(
        self,
        size: int,
        num_classes: int,
        num_bins: int = 6,
        out_channels: int | None = None,
        standardize: bool = True,
    ) -> None:
        super().__init__()
        self.out_channels = out_channels or num_classes * num_bins
        self.standardize = RunningStandardizer(size) if standardize else nn.Identity()
        self.fc = nn.Linear(size, self.out_channels)

    def statistics(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        """Map probabilities (N, K, *), features (N, C, *) and a mask (N, *) to (N, S)."""
        raise NotImplementedError

    def forward(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        """Return the context (N, D)."""
        return self.fc(self.standardize(self.statistics(probabilities, features, mask)))


@MODELS.register_module()
class HistogramContext(ContextEncoder):
    """HistNet's context: the histogram of the class probabilities.

    Args:
        learn_bins: False gives the paper's fix-hist.
        levels: A spatial pyramid. ``(1, 2)`` adds a histogram for each quarter of the image.
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int,
        num_bins: int = 6,
        learn_bins: bool = True,
        levels: Sequence[int] = (1,),
        **options: Any,
    ) -> None:
        if not levels or min(levels) < 1:
            raise InputError(f'levels must be positive grid sizes such as (1, 2), got {levels}.')
        cells = sum(level * level for level in levels)
        super().__init__(cells * num_classes * num_bins, num_classes, num_bins, **options)
        self.levels = tuple(levels)
        self.histogram = LearnableHistogram(num_classes, num_bins).requires_grad_(learn_bins)

    def statistics(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        if self.levels == (1,):
            return self.histogram(probabilities, mask).flatten(1)
        if probabilities.ndim != 4:
            raise InputError('A spatial pyramid needs a map; boxes take levels=(1,).')
        if mask is None:
            mask = torch.ones_like(probabilities[:, 0], dtype=torch.bool)
        cells = pyramid_cells(mask, self.levels)
        return torch.cat([self.histogram(probabilities, cell).flatten(1) for cell in cells], dim=1)


class UnlockedHistogram(Bins):
    """Fig. 4's stack of layers with every weight free. It starts out equal to the histogram."""

    def __init__(self, num_classes: int, num_bins: int) -> None:
        super().__init__()
        bins, size = LearnableHistogram(num_classes, num_bins), num_classes * num_bins
        self.shift_weight = nn.Parameter(torch.eye(num_classes).repeat_interleave(num_bins, dim=0))
        self.shift_bias = nn.Parameter(-bins.centers.detach().flatten())
        self.scale_weight = nn.Parameter(-bins.slopes.detach().flatten().diag())
        self.scale_bias = nn.Parameter(torch.ones(size))

    def forward(self, scores: Tensor, mask: Tensor | None = None) -> Tensor:
        """Map scores (N, K, *) to (N, K * B)."""
        offsets = nn.functional.linear(scores.movedim(1, -1), self.shift_weight, self.shift_bias)
        votes = nn.functional.linear(offsets.abs(), self.scale_weight, self.scale_bias).relu()
        return masked_mean(votes.movedim(-1, 1), mask)


@MODELS.register_module()
class UnlockedContext(ContextEncoder):
    """The paper's free-all."""

    def __init__(
        self, num_classes: int, in_channels: int, num_bins: int = 6, **options: Any
    ) -> None:
        super().__init__(num_classes * num_bins, num_classes, num_bins, **options)
        self.histogram = UnlockedHistogram(num_classes, num_bins)

    def statistics(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        return self.histogram(probabilities, mask)


@MODELS.register_module()
class MeanScoreContext(ContextEncoder):
    """The paper's score-global. Its 1x1 convolution is linear, so it can follow the pooling."""

    def __init__(self, num_classes: int, in_channels: int, **options: Any) -> None:
        super().__init__(num_classes, num_classes, **options)

    def statistics(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        return masked_mean(probabilities, mask)


@MODELS.register_module()
class MeanFeatureContext(ContextEncoder):
    """The paper's fc7-global."""

    def __init__(self, num_classes: int, in_channels: int, **options: Any) -> None:
        super().__init__(in_channels, num_classes, **options)

    def statistics(self, probabilities: Tensor, features: Tensor, mask: Tensor | None) -> Tensor:
        return masked_mean(features, mask)


def build_encoder(context: dict | None, num_classes: int, in_channels: int) -> ContextEncoder:
    sizes = dict(num_classes=num_classes, in_channels=in_channels)
    return MODELS.build({'type': 'HistogramContext', **(context or {}), **sizes})
