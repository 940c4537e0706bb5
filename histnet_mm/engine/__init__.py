"""Runs: their plan, directory and runner. Importing this registers it all with mmengine."""

from histnet_mm.engine import checkpoint_hook, hooks, loops, runner, timed_loop

__all__ = ['checkpoint_hook', 'hooks', 'loops', 'runner', 'timed_loop']
