"""The runner and what mmengine lacks. Importing this registers it all in mmengine's registries."""

from histnet_mm.engine import checkpoint_hook, loops, runner, samples

__all__ = ['checkpoint_hook', 'loops', 'runner', 'samples']
