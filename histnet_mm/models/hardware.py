"""Which size of model suits this machine."""

from typing import Literal

import torch

from histnet_mm.models.precision import has_bf16

LARGE_GPU_BYTES = 7 << 30


def suitable_size() -> Literal['small', 'medium', 'large']:
    if torch.cuda.is_available():
        is_large = torch.cuda.get_device_properties(0).total_memory >= LARGE_GPU_BYTES
        return 'large' if is_large else 'medium'
    return 'medium' if has_bf16(torch.device('cpu')) else 'small'
