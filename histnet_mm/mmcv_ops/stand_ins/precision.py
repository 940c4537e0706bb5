"""The type that the stand-ins compute in."""

import torch
from torch import Tensor


def widened(*tensors: Tensor) -> list[Tensor]:
    """Return contiguous tensors in the first one's type, or in fp32 if that is a half type."""
    dtype = torch.promote_types(tensors[0].dtype, torch.float32)
    return [tensor.to(dtype).contiguous() for tensor in tensors]
