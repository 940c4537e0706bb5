"""The histogram neck: global context for any head or detector.

Shapes: N images, K latent classes, C channels of a level, D context channels.
"""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.model import BaseModel
from mmengine.registry import MODELS
from torch import Tensor, nn

from histnet_mm.context.encoders import build_encoder
from histnet_mm.context.geometry import Extent, PaddedImages, valid_cells
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import Addition
from histnet_mm.models.stock import HasStockForm


@MODELS.register_module()
class HistogramNeck(Addition):
    """Add a histogram of the top level's latent scores to every level. It starts as the identity.

    Args:
        in_channels: Each level's channels.
        num_scores: K. No label supervises these scores.
        context: The encoder's config.
        levels: The levels that receive the context; all by default.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        num_scores: int = 32,
        context: dict | None = None,
        levels: Sequence[int] | None = None,
    ) -> None:
        super().__init__()
        self.score = nn.Conv2d(in_channels[-1], num_scores, 1)
        self.encoder = build_encoder(context, num_scores, in_channels[-1])
        self.shifts = nn.ModuleDict(
            {
                str(level): nn.Linear(self.encoder.out_channels, in_channels[level])
                for level in (range(len(in_channels)) if levels is None else levels)
            }
        )
        self.init_weights()

    def init_weights(self) -> None:
        for parameter in self.shifts.parameters() if self._modules else ():
            nn.init.zeros_(parameter)

    def remove(self) -> None:
        self._modules.clear()

    def forward(
        self, features: Sequence[Tensor], extents: Sequence[Extent] | None = None
    ) -> Sequence[Tensor]:
        if extents is None:
            raise InputError(
                'HistogramNeck must know where the padding is, and the stock models do not tell '
                "it. Put 'Hist' before the model's type: 'RetinaNet' becomes 'HistRetinaNet', and "
                "'EncoderDecoder' becomes 'HistEncoderDecoder'."
            )
        if not self._modules:
            return features
        self._check_levels(features)
        levels, top = list(features), features[-1]
        # TridentNet's backbone returns the batch once for each of its branches.
        extents = list(extents) * (len(top) // len(extents)) if extents else ()
        probabilities = self.score(top).float().softmax(1)
        with torch.autocast(top.device.type, enabled=False):
            context = self.encoder(probabilities, top.float(), valid_cells(extents, top))
            shifts = [layer(context) for layer in self.shifts.values()]
        # Joined and split again, a level that no head reads still gets a gradient, as DDP demands.
        joined = torch.cat(shifts, dim=1)[:, :, None, None]
        parts = joined.split([shift.shape[1] for shift in shifts], dim=1)
        for index, shift in zip(map(int, self.shifts), parts, strict=True):
            levels[index] = levels[index] + shift.to(levels[index].dtype)
        return tuple(levels)

    def _check_levels(self, features: Sequence[Tensor]) -> None:
        if not all(isinstance(level, Tensor) and level.ndim == 4 for level in features):
            raise InputError(
                'HistogramNeck needs a list of feature maps, and this backbone returns something '
                "else. Leave the neck out, and put 'Hist' before the head's type."
            )
        channels = [level.shape[1] for level in features]
        shifted = {int(level): shift.out_features for level, shift in self.shifts.items()}
        for level, expected in {-1: self.score.in_channels, **shifted}.items():
            if level >= len(channels) or channels[level] != expected:
                raise InputError(
                    f"HistogramNeck's in_channels do not fit its input. Set in_channels={channels}."
                )


class HistogramNeckMixin(HasStockForm, BaseModel):
    """Let a segmentor's or detector's ``neck`` be a ``HistogramNeck``, or a list that ends in one.

    The histogram neck is kept apart from the necks before it. Chained, an FPN's keys would change
    from ``neck.*`` to ``neck.0.*`` and stock checkpoints would no longer load.

    The hosts hand their input to ``extract_feat`` unread. So a subclass passes ``PaddedImages``
    in its place, and the neck learns where the padding is.
    """

    def __init__(self, *args: Any, neck: dict | list[dict] | None = None, **kwargs: Any) -> None:
        necks = [neck] if isinstance(neck, dict) else list(neck or ())
        ours = necks.pop() if necks and necks[-1]['type'] == 'HistogramNeck' else None
        if any(other['type'] == 'HistogramNeck' for other in necks):
            raise InputError('A model takes one HistogramNeck, as the last of its necks.')
        super().__init__(*args, neck=necks[0] if len(necks) == 1 else necks or None, **kwargs)
        self.histogram_neck = MODELS.build(ours) if ours else None

    def extract_feat(self, inputs: Tensor | PaddedImages) -> Sequence[Tensor]:
        pixels, extents = inputs if isinstance(inputs, PaddedImages) else PaddedImages(inputs)
        features = super().extract_feat(pixels)
        return features if self.histogram_neck is None else self.histogram_neck(features, extents)
