"""The upsampled cross-entropy and argmax in plain torch, for fp64 and wherever Triton is not.

Shapes: N images, K classes, h logit rows, H x W labels, T rows in a tile.
"""

from collections.abc import Iterator

import torch
from torch import Tensor

TILE_ELEMENTS = 1 << 23


def _tiles(wide: Tensor, rows: Tensor) -> Iterator[tuple[slice, Tensor]]:
    """Yield each tile's rows and its full-size logits (N, T, K, W)."""
    images, _, classes, width = wide.shape
    step = max(1, TILE_ELEMENTS // max(1, images * classes * width))
    for first in range(0, len(rows), step):
        tile = slice(first, first + step)
        yield tile, (rows[tile] @ wide.flatten(2)).unflatten(2, (classes, width))


def cross_entropy(
    wide: Tensor, rows: Tensor, labels: Tensor, weights: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the gradient, the summed loss, and the counts of correct pixels and stray labels."""
    valid = labels != ignore_index
    targets = labels.clamp(0, len(weights) - 1)
    pixel_weights = weights[targets] * valid
    grad, loss, correct = torch.zeros_like(wide), wide.new_zeros(()), labels.new_zeros(())
    for tile, logits in _tiles(wide, rows):
        target, weight = targets[:, tile, None], pixel_weights[:, tile, None]
        correct += ((logits.argmax(2) == labels[:, tile]) & valid[:, tile]).sum()
        log_probabilities = logits.log_softmax(2)
        loss -= (log_probabilities.gather(2, target) * weight).sum()
        grad_logits = log_probabilities.exp_().mul_(weight).scatter_add_(2, target, -weight)
        grad.flatten(2).baddbmm_(rows[tile].T.expand(len(wide), -1, -1), grad_logits.flatten(2))
    return grad, loss, correct, ((targets != labels) & valid).sum()


def argmax(wide: Tensor, rows: Tensor) -> Tensor:
    """Return each full-size pixel's best class, (N, H, W)."""
    with torch.autocast(wide.device.type, enabled=False):
        return torch.cat([logits.argmax(2) for _, logits in _tiles(wide, rows)], dim=1)
