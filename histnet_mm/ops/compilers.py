"""What the kernels need of the machine: a cache for Numba, and a Triton that can launch."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from histnet_mm.paths import cache_root, is_writable


def numba_kernel(function: Callable, fastmath: set[str]) -> Callable:
    """Compile on first use, and keep the code beside the source or else in our cache.

    Left to itself, Numba raises in a read-only install whose user has no home.
    """
    numba: Any = import_module('numba')  # its type stubs lack the settings

    chosen = numba.config.CACHE_DIR  # NUMBA_CACHE_DIR, which it reads only while decorating
    usual = Path(chosen or Path(__file__).with_name('__pycache__')).absolute()
    folder = usual if is_writable(usual) else cache_root() / 'numba'
    try:
        numba.config.CACHE_DIR = chosen if folder == usual else str(folder)
        options = dict(nogil=True, fastmath=fastmath, error_model='numpy')
        return numba.njit(cache=is_writable(folder), **options)(function)
    finally:
        numba.config.CACHE_DIR = chosen


@cache
def triton_works(device: torch.device) -> bool:
    """Launch a kernel: Triton imports without the C compiler and headers that a launch needs."""
    try:
        from histnet_mm.ops import histogram_triton

        ones = torch.ones(1, 2, 2, dtype=torch.float32, device=device)
        histogram_triton.forward(ones, ones[0], ones[0], None)
    except Exception as error:  # from the import, the C compiler, ptxas or the driver
        cause = f'{type(error).__name__}: {error}'.splitlines()[0]
        warnings.warn(
            f'Triton does not work on {device}, so the histogram and the loss run in plain torch, '
            f"which is slower. It needs a C compiler and Python's headers. ({cause})",
            stacklevel=1,
        )
        with suppress(ImportError, AttributeError):  # torch 2.14's bmm would fail in the same way
            import_module('torch.backends.python_native').triton.enabled = False
        return False
    return True
