"""Precision and memory layout as properties of a model.

They are not the runner's, because mmseg's ``test.py`` and the inferencers never see our runner.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar

import torch
from mmengine.model import BaseModel
from torch import Tensor, nn

from histnet_mm.errors import InputError
from histnet_mm.models.islands import isolate_fragile_parts
from histnet_mm.models.stock import HasStockForm

Precision = Literal['fp32', 'bf16', 'auto']
Result = TypeVar('Result')


@cache
def has_bf16(device: torch.device) -> bool:
    """Say whether a device multiplies in bf16 itself. Emulated, bf16 is slower than fp32."""
    if device.type == 'cuda':
        with torch.cuda.device(device):
            return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    native = capabilities.get('avx512_bf16') or capabilities.get('amx_bf16')
    return device.type == 'cpu' and bool(native)


class Fp32TrainedDepthwise(nn.Conv2d):
    """Leave autocast while training on a CPU: oneDNN's bf16 depthwise backward is far slower."""

    def forward(self, input: Tensor) -> Tensor:
        trains = torch.is_grad_enabled() and (input.requires_grad or self.weight.requires_grad)
        if not (trains and input.is_cpu and input.dtype == torch.bfloat16):
            return super().forward(input)
        with torch.autocast('cpu', enabled=False):
            return super().forward(input.float()).bfloat16()


class PrecisionMixin(HasStockForm, BaseModel):
    """Run a model in channels_last and at a chosen precision. Weights stay in fp32.

    The parts that would break, such as mmcv's kernels, keep the stock layout and precision.

    Args:
        precision: ``'fp32'`` leaves autocast to the caller, so the hosts' ``--amp`` works.
            ``'auto'`` is ``'bf16'`` on a GPU or CPU that has it natively, and otherwise ``'fp32'``.
        channels_last: False is for a layer of your own that cannot take this layout.
    """

    own_arguments = ('precision', 'channels_last')

    def __init__(
        self, *args: Any, precision: Precision = 'fp32', channels_last: bool = True, **kwargs: Any
    ) -> None:
        if precision not in ('fp32', 'bf16', 'auto'):
            raise InputError(f"precision is {precision!r}; choose 'fp32', 'bf16' or 'auto'.")
        super().__init__(*args, **kwargs)
        self.precision = precision
        self.layout = torch.channels_last if channels_last else torch.contiguous_format
        self.to(memory_format=self.layout)
        for module in self.modules():
            if type(module) is nn.Conv2d and 1 < module.groups == module.in_channels:
                module.__class__ = Fp32TrainedDepthwise
        isolate_fragile_parts(self)

    def uses_bf16(self, device: torch.device) -> bool:
        if self.precision == 'auto':  # the caller's own autocast, as under --amp, comes first
            return has_bf16(device) and not torch.is_autocast_enabled(device.type)
        return self.precision == 'bf16'

    def in_precision(self, method: Callable[..., Result], inputs: Tensor, *args: Any) -> Result:
        """Call one of the model's methods in its layout and precision, as ``forward`` is."""
        if inputs.ndim == 4:
            inputs = inputs.contiguous(memory_format=self.layout)
        if not self.uses_bf16(inputs.device):
            return method(inputs, *args)
        with torch.autocast(inputs.device.type, torch.bfloat16):
            return method(inputs, *args)

    def forward(
        self, inputs: Tensor, data_samples: list | None = None, mode: str = 'tensor'
    ) -> Any:
        return self.in_precision(super().forward, inputs, data_samples, mode)
