"""Which keys something reads, in each part of a config."""

from mmengine import registry
from mmengine.runner import Runner
from torch.utils.data import DataLoader

from histnet_mm.configuration.arguments import Keys, constructor_keys, parameter_names

RUNNER_ARGUMENTS = parameter_names(Runner) - {'cfg'}
TOP_LEVEL = RUNNER_ARGUMENTS | {
    *('runner_type', 'custom_imports', 'tta_model', 'tta_pipeline', 'compile', 'sync_bn'),
    *('model_wrapper_cfg', 'find_unused_parameters'),
    *('activation_checkpointing', 'efficient_conv_bn_eval'),
    *('phases', 'convnets', 'convnet_dir', 'vocabulary'),
}
"""Any other name at the top of a config is a variable of its file."""

PHASE = {'name', 'train', 'lr_scale'}

_LOADER = parameter_names(DataLoader.__init__) | {
    'num_batch_per_epoch',
    'disable_subprocess_warning',
}
_UNTYPED = {
    'train_dataloader': _LOADER,
    'val_dataloader': _LOADER,
    'test_dataloader': _LOADER,
    'randomness': parameter_names(Runner.set_randomness),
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


def keys_of(name: str, node: dict) -> Keys:
    """Return the keys of the dict called ``name``. Its type is looked up in the current scope."""
    if name in _UNTYPED:
        return Keys(_UNTYPED[name], complete=True)
    kind = node.get('type', _DEFAULT_TYPES.get(name))
    classes = _classes(kind)
    found = [constructor_keys(cls) for cls in classes]
    names = {key for keys in found for key in keys.names} | _TAKEN_BY_BUILDERS
    for base in (base for cls in classes for base in cls.__mro__):
        names.update(vars(base).get('own_arguments', ()))  # our mixins take these from **kwargs
    return Keys(names, complete=bool(found) and all(keys.complete for keys in found))


def _classes(kind: object) -> list[type]:
    candidates = [kind]
    if isinstance(kind, str):
        for root in _REGISTRIES:
            with root.switch_scope_and_registry(None) as scoped:
                candidates.append(scoped.get(kind))
    return [candidate for candidate in candidates if isinstance(candidate, type)]
