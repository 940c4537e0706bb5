"""Put the Convnets' probabilities on a scale that the LSTM can use."""

import torch
from torch import Tensor, nn

LENGTH = 5.0  # of a typical feature vector; about that of a word's embedding


class FeatureScaler(nn.Module):
    """Standardise the square roots of probabilities (N, F) by their moments in training.

    Most labels are rare, so raw probabilities are tiny beside the words and barely move the gates.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer('mean', torch.zeros(size))
        self.register_buffer('scale', torch.zeros(size))

    def fit(self, probabilities: Tensor) -> None:
        """Take the moments, unless a checkpoint has brought them."""
        if not self.scale.any():
            deviation, mean = torch.std_mean(probabilities.sqrt(), dim=0, correction=0)
            self.mean.copy_(mean)
            self.scale.copy_(LENGTH / len(mean) ** 0.5 / deviation.clamp(min=0.01))

    def forward(self, probabilities: Tensor) -> Tensor:
        return (probabilities.sqrt() - self.mean) * self.scale
