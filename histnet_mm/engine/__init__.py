"""The runner and what mmengine lacks. Importing this registers it all in mmengine's registries."""

from histnet_mm.engine import backbones, checkpoint_hook, loading, loops, runner, samples, vgg

__all__ = ['backbones', 'checkpoint_hook', 'loading', 'loops', 'runner', 'samples', 'vgg']
