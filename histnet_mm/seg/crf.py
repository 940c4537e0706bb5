"""The fully connected CRF of Krähenbühl and Koltun, as the paper applies it after HistNet."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from histnet_mm.context.stages import class_logits
from histnet_mm.errors import InputError

LEAST_ODDS = 0.01
"""A class takes part only if it has these odds against the best class at some pixel."""


@dataclass(frozen=True)
class DenseCRF:
    """The keys of ``test_cfg.crf``. Spreads are in pixels and in 0-255 colour steps."""

    iterations: int = 5
    smooth_weight: float = 3
    smooth_spread: float = 3
    appearance_weight: float = 4
    appearance_spread: float = 30
    color_spread: float = 5

    def __call__(self, logits: Tensor, image: Tensor) -> Tensor:
        """Refine logits (L, H, W) along the edges of a 0-255 image (3, H, W)."""
        try:
            from pydensecrf.densecrf import DenseCRF2D
        except ImportError as error:
            raise InputError('test_cfg.crf needs an extra: pip install pydensecrf2') from error

        energies = -class_logits(logits[None].float())[0].log_softmax(0)
        # Time grows with the classes, and most are nowhere in any one image.
        present = (energies - energies.amin(0)).amin((1, 2)) < -math.log(LEAST_ODDS)
        marginals, energies = torch.zeros_like(energies), energies[present]
        classes, height, width = energies.shape
        pixels = image.round().clamp(0, 255).byte().permute(1, 2, 0).contiguous().numpy(force=True)
        crf = DenseCRF2D(width, height, classes)
        crf.setUnaryEnergy(energies.flatten(1).contiguous().numpy(force=True))
        crf.addPairwiseGaussian(self.smooth_spread, self.smooth_weight)
        crf.addPairwiseBilateral(
            self.appearance_spread, self.color_spread, pixels, self.appearance_weight
        )
        inferred = torch.from_numpy(np.array(crf.inference(self.iterations)))
        marginals[present] = inferred.to(energies).reshape_as(energies)
        refined = marginals.clamp(min=1e-20).log()
        return refined[1:] - refined[:1] if len(logits) == 1 else refined
