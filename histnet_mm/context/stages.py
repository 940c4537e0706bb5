"""Context stages: classify again, knowing what the whole image contains.

Shapes: N images, K classes, L logits (K, or 1 for a binary head), C feature channels,
D context channels, * the samples: an image's pixels or its boxes.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from histnet_mm.context.encoders import ContextEncoder, build_encoder
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import Addition


def class_logits(logits: Tensor) -> Tensor:
    """Spell a binary head's one logit (N, 1, *) as two with the same probabilities."""
    return torch.cat([torch.zeros_like(logits), logits], dim=1) if logits.shape[1] == 1 else logits


class ContextStage(nn.Module):
    """One encoder and one classifier over a sample's features and its image's context."""

    def __init__(
        self, encoder: ContextEncoder, in_channels: int, num_logits: int, scale_features: bool
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.local = nn.Linear(in_channels, num_logits)
        self.shift = nn.Linear(encoder.out_channels, num_logits, bias=False)
        self.scale = nn.Linear(encoder.out_channels, in_channels) if scale_features else None

    def reset_parameters(self, residual: bool) -> None:
        """Start as the identity or, as in the paper, from Gaussians of deviation 0.01."""
        for layer in self.modules():
            if not isinstance(layer, nn.Linear):
                continue
            if residual and layer is self.encoder.fc:
                layer.reset_parameters()
                continue
            nn.init.normal_(layer.weight, std=0 if residual else 0.01)
            if layer.bias is not None:
                nn.init.zeros_(layer.bias)

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        """Map features (N, C, *) and context (N, D) to logits (N, L, *)."""
        # A classifier over [features; context] splits into one over the features plus a bias per
        # image, so the concatenation is never built. Scaling the features scales its weights.
        weights = self.local.weight.expand(features.shape[0], -1, -1)
        if self.scale is not None:
            weights = weights * (1 + self.scale(context)[:, None])
        bias = self.local.bias + self.shift(context)
        logits = torch.baddbmm(bias[..., None], weights, features.flatten(2))
        return logits.unflatten(2, features.shape[2:])


class StageOutputs(NamedTuple):
    logits: list[Tensor]
    """Each stage's (N, L, *), the base's first."""
    contexts: list[Tensor]
    """Each later stage's (N, D)."""


class ContextStages(Addition):
    """The stages after a base classifier.

    Args:
        in_channels: C.
        num_logits: L.
        num_stages: Counts the base, so 1 is the base alone and 3 is the paper's R-HistNet.
        context: The encoder's config. Its type defaults to ``'HistogramContext'``.
        fusion: ``'concat'`` is the paper's. ``'scale_shift'`` also lets the context scale features.
        residual: A stage adds to the previous logits and starts at zero, so a loaded base
            predicts as it did. False follows the paper.
        prediction: The ``'last'`` stage, or as in the paper the ``'mean'`` of all probabilities.
    """

    def __init__(
        self,
        in_channels: int,
        num_logits: int,
        num_stages: int = 2,
        context: dict | None = None,
        fusion: Literal['concat', 'scale_shift'] = 'concat',
        residual: bool = True,
        prediction: Literal['mean', 'last'] = 'last',
    ) -> None:
        super().__init__()
        if num_stages < 1:
            raise InputError(f'num_stages counts the base, so it is at least 1, not {num_stages}.')
        if fusion not in ('concat', 'scale_shift'):
            raise InputError(f"fusion is {fusion!r}; choose 'concat' or 'scale_shift'.")
        if prediction not in ('mean', 'last'):
            raise InputError(f"prediction is {prediction!r}; choose 'mean' or 'last'.")
        self.residual, self.prediction = residual, prediction
        self.starts_as_identity = residual
        for number in range(2, num_stages + 1):
            encoder = build_encoder(context, max(num_logits, 2), in_channels)
            stage = ContextStage(encoder, in_channels, num_logits, fusion == 'scale_shift')
            self.add_module(f'stage{number}', stage)
        self.init_weights()

    @property
    def stages(self) -> list[ContextStage]:
        return [stage for stage in self.children() if isinstance(stage, ContextStage)]

    def init_weights(self) -> None:
        """mmengine calls this after the head's ``init_cfg``, which may have hit our layers."""
        for stage in self.stages:
            stage.reset_parameters(self.residual)

    def remove(self) -> None:
        self._modules.clear()

    def forward(
        self,
        features: Tensor,
        base_logits: Tensor,
        mask: Tensor | None = None,
        contexts: Sequence[Tensor] | None = None,
    ) -> StageOutputs:
        """Run every stage in fp32.

        The samples where ``mask`` (N, *) is True supply the context, unless ``contexts`` brings
        it from another set of samples.
        """
        dtype = torch.promote_types(base_logits.dtype, torch.float32)
        outputs = StageOutputs([base_logits.to(dtype)], [])
        with torch.autocast(features.device.type, enabled=False):
            for index, stage in enumerate(self.stages):
                features, previous = features.to(dtype), outputs.logits[-1]
                if contexts is None:
                    context = stage.encoder(class_logits(previous).softmax(1), features, mask)
                else:
                    context = contexts[index]
                logits = stage(features, context)
                outputs.logits.append(logits + previous if self.residual else logits)
                outputs.contexts.append(context)
        return outputs

    def predict(self, stage_logits: Sequence[Tensor]) -> Tensor:
        """Return logits whose softmax, or sigmoid for one channel, is the final prediction."""
        if self.prediction == 'last' or len(stage_logits) == 1:
            return stage_logits[-1]
        stages = torch.stack([F.log_softmax(class_logits(logits), 1) for logits in stage_logits])
        log_mean = stages.logsumexp(0) - math.log(len(stage_logits))
        return log_mean[:, 1:] - log_mean[:, :1] if stage_logits[0].shape[1] == 1 else log_mean
