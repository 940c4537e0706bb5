"""Which size of model suits this machine, for a length of training."""

from typing import Literal

import torch

from histnet_mm.models.precision import has_bf16

LARGE_GPU_BYTES = 7 << 30
MEDIUM_CORE_MINUTES = 12
"""On a CPU, a small model's many more steps win in runs shorter than about this."""


def suitable_size(minutes: float) -> Literal['small', 'medium', 'large']:
    if torch.cuda.is_available():
        is_large = torch.cuda.get_device_properties(0).total_memory >= LARGE_GPU_BYTES
        return 'large' if is_large else 'medium'
    is_long = minutes * torch.get_num_threads() >= MEDIUM_CORE_MINUTES
    return 'medium' if is_long and has_bf16(torch.device('cpu')) else 'small'
