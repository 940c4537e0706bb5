"""Reading, checking, saving and publishing checkpoints. Importing this registers the loaders."""

from histnet_mm.checkpoints import hub, loading

__all__ = ['hub', 'loading']
