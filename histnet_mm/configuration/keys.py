"""Which keys something reads, in each part of a config."""

import ast
import inspect
import textwrap
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mmengine import registry
from mmengine.runner import Runner
from torch.utils.data import DataLoader


def _arguments(function: Callable) -> set[str]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)} - {
        'self'
    }


RUNNER_ARGUMENTS = _arguments(Runner.__init__) - {'cfg'}
TOP_LEVEL = RUNNER_ARGUMENTS | {
    *('runner_type', 'custom_imports', 'tta_model', 'tta_pipeline', 'compile', 'sync_bn'),
    *('model_wrapper_cfg', 'find_unused_parameters'),
    *('activation_checkpointing', 'efficient_conv_bn_eval'),
    *('phases', 'convnets', 'convnet_dir', 'vocabulary'),
}
"""Any other name at the top of a config is a variable of its file."""

PHASE = {'name', 'train', 'lr_scale'}

_LOADER = _arguments(DataLoader.__init__) | {'num_batch_per_epoch', 'disable_subprocess_warning'}
_UNTYPED = {
    'train_dataloader': _LOADER,
    'val_dataloader': _LOADER,
    'test_dataloader': _LOADER,
    'randomness': _arguments(Runner.set_randomness),
    'auto_scale_lr': {'enable', 'base_batch_size'},
    'env_cfg': {'cudnn_benchmark', 'mp_cfg', 'dist_cfg', 'resource_limit'},
    'vocabulary': {'min_count', 'max_size'},
}
_DEFAULT_TYPES = {'context': 'HistogramContext', 'optim_wrapper': 'OptimWrapper'}
_TAKEN_BY_BUILDERS = {
    *('type', '_scope_', '_delete_', 'priority', 'requires_grad'),
    *('constructor', 'paramwise_cfg', 'by_epoch', 'convert_to_iter_based'),
}
_REGISTRIES = (
    *(registry.MODELS, registry.TASK_UTILS, registry.DATASETS, registry.TRANSFORMS),
    *(registry.DATA_SAMPLERS, registry.HOOKS, registry.LOOPS, registry.METRICS),
    *(registry.OPTIMIZERS, registry.OPTIM_WRAPPERS, registry.PARAM_SCHEDULERS),
)


class Keys(NamedTuple):
    names: set[str]
    complete: bool
    """False if other names may be read too."""


def keys_of(name: str, node: dict) -> Keys:
    """Return the keys of the dict called ``name``. Its type is looked up in the current scope."""
    if name in _UNTYPED:
        return Keys(_UNTYPED[name], complete=True)
    kind = node.get('type', _DEFAULT_TYPES.get(name))
    found = [_constructor_keys(cls) for cls in _classes(kind)]
    names = {key for keys in found for key in keys.names} | _TAKEN_BY_BUILDERS
    return Keys(names, complete=bool(found) and all(keys.complete for keys in found))


def _classes(kind: object) -> list[type]:
    candidates = [kind]
    if isinstance(kind, str):
        for root in _REGISTRIES:
            with root.switch_scope_and_registry(None) as scoped:
                candidates.append(scoped.get(kind))
    return [candidate for candidate in candidates if isinstance(candidate, type)]


@cache
def _constructor_keys(cls: type) -> Keys:
    """Follow ``**kwargs`` up through the base classes, until one takes no more."""
    names: set[str] = set()
    complete = True
    for base in cls.__mro__[:-1]:
        names.update(vars(base).get('own_arguments', ()))
        if constructor := vars(base).get('__init__'):
            names |= _arguments(constructor)
            rest = inspect.getfullargspec(inspect.unwrap(constructor)).varkw
            if not rest:
                return Keys(names, complete)
            complete &= _only_passes_up(constructor, rest)
    return Keys(names, complete=False)


def _only_passes_up(constructor: Callable, rest: str) -> bool:
    """Say whether ``**rest`` goes to the next constructor, and nothing else reads it."""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(constructor)))))
    except (OSError, SyntaxError):
        return False
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == rest]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    upward = [call for call in calls if ast.unparse(call.func).endswith('.__init__')]
    passed = [word.value for call in upward for word in call.keywords if word.arg is None]
    return bool(uses) and all(use in passed for use in uses)
