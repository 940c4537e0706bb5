"""The sigmoid focal loss, which mmdet's one-stage detectors take from mmcv on a GPU.

Shapes: logits (M, K) and labels (M,), where the label K is the background.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from histnet_mm.mmcv_ops.stand_ins.precision import widened


def forward(
    logits: Tensor, labels: Tensor, weights: Tensor, loss: Tensor, gamma: float, alpha: float
) -> None:
    _, margins, scales = _terms(logits, labels, weights, gamma, alpha)
    loss.copy_(scales * F.softplus(-margins))


def backward(
    logits: Tensor, labels: Tensor, weights: Tensor, grad: Tensor, gamma: float, alpha: float
) -> None:
    """Write each loss term's derivative. Autograd would give NaN for a sure hit if gamma < 1."""
    signs, margins, scales = _terms(logits, labels, weights, gamma, alpha)
    slopes = torch.sigmoid(-margins) + gamma * torch.sigmoid(margins) * F.softplus(-margins)
    grad.copy_(-signs * scales * slopes)


def _terms(
    logits: Tensor, labels: Tensor, weights: Tensor, gamma: float, alpha: float
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the right answer as +1 or -1, the logit for it, and its cross-entropy's factor."""
    [logits] = widened(logits)
    positive = (labels[:, None] == torch.arange(logits.shape[1], device=labels.device)).to(logits)
    signs = 2 * positive - 1
    margins = signs * logits
    scales = (1 - alpha + positive * (2 * alpha - 1)) * torch.sigmoid(-margins) ** gamma
    if weights.numel():
        scales = scales * weights[labels, None]
    return signs, margins, scales
