"""Let an optimiser update its parameters together."""

from torch.optim import Optimizer


def merge_groups(optimizer: Optimizer) -> None:
    """Join the parameter groups that have the same options, before the first step.

    mmengine gives each tensor a group of its own, and torch launches its kernels group by group.
    """
    merged: dict[str, dict] = {}
    for group in optimizer.param_groups:
        options = {key: value for key, value in sorted(group.items()) if key != 'params'}
        merged.setdefault(repr(options), dict(options, params=[]))['params'] += group['params']
    optimizer.param_groups = list(merged.values())
