"""Refuse a batch that the model's BatchNorm layers cannot train on."""

from mmengine.dist import get_world_size
from mmengine.runner import BaseLoop
from torch import nn
from torch.nn.modules.batchnorm import _BatchNorm

from histnet_mm.errors import InputError


def check_batch_size(model: nn.Module, loop: BaseLoop) -> None:
    """PSP and ASPP heads normalise a map pooled to one cell, which needs two images."""
    batches = loop.dataloader.batch_sampler
    size, sampler = getattr(batches, 'batch_size', 0), getattr(batches, 'sampler', ())
    has_a_short_batch = not (
        hasattr(sampler, '_infinite_indices') or getattr(batches, 'drop_last', False)
    )
    if size == 1:
        remedy = 'Raise train_dataloader.batch_size'
    elif size and has_a_short_batch and len(sampler) % size == 1:
        remedy = 'Set train_dataloader.drop_last=True'
    else:
        return
    for name, module in model.named_modules():
        if isinstance(module, nn.Sequential) and any(map(_pools_to_one_cell, module)):
            for norm in (layer for layer in module.modules() if isinstance(layer, _BatchNorm)):
                is_shared = isinstance(norm, nn.SyncBatchNorm) and get_world_size() > 1
                if not is_shared and (not norm.affine or norm.weight.requires_grad):
                    raise InputError(
                        f'The BatchNorm in {name} cannot train on a batch of one image. {remedy}, '
                        "or give the head norm_cfg=dict(type='GN', num_groups=8)."
                    )


def _pools_to_one_cell(layer: nn.Module) -> bool:
    return isinstance(layer, nn.AdaptiveAvgPool2d) and layer.output_size in (1, (1, 1))
