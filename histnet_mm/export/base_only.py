"""Stage 1 alone, as a config and checkpoint that need no histnet_mm.

The paper finds that joint training improves the base too, so it can be deployed by itself.
"""

from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config, ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, Registry
from torch import Tensor

from histnet_mm.checkpoints.saving import plain, serialized
from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import train_only
from histnet_mm.models.stock import HasStockForm
from histnet_mm.tasks.configs import scope_of


def _stock_model(model: dict, host: Registry) -> dict:
    """Ask each of our classes in a model's config what the host calls it."""
    model = plain(model)
    for node in nested_dicts(model):
        kind = node.get('type')
        cls = host.get(kind) if isinstance(kind, str) else None
        if isinstance(cls, type) and issubclass(cls, HasStockForm):
            stock = cls.stock_config(dict(node), model)
            node.clear()
            node.update(stock)
            cls = host.get(stock['type']) or cls
        if any(base.__module__.startswith('histnet_mm') for base in getattr(cls, '__mro__', ())):
            raise InputError(f'The hosts have no {kind}, so this base is not a stock model.')
    return model


def _move_normalisation(model: Any, config: dict, probe: Tensor) -> Tensor:
    """Give the stock preprocessor a timm backbone's affine. Return the probe as it would be."""
    if not hasattr(model.backbone, 'input_affine'):
        return probe
    scale, shift = model.backbone.input_affine
    preprocessor = config['data_preprocessor']
    std = torch.tensor(preprocessor.get('std') or [1.0] * 3) / scale.flatten()
    mean = torch.tensor(preprocessor.get('mean') or [0.0] * 3) - shift.flatten() * std
    preprocessor.update(
        mean=[round(v, 4) for v in mean.tolist()], std=[round(v, 4) for v in std.tolist()]
    )
    return probe * scale + shift


def stock_dataset(dataset: dict, meta: dict) -> tuple[dict, str]:
    """Return what the hosts' classes share for a prepared set, and its split as files name it."""
    root, split = Prepared.folder(dataset['name']).absolute(), dataset['split']
    metainfo = dict(classes=meta['classes'], palette=meta['palette'])
    common = dict(data_root=str(root), test_mode=True, metainfo=metainfo)
    return common, Prepared(root).scored_split(split) if root.exists() else split


@torch.no_grad()
def export_base(cfg: Config, model: Any, folder: Path, test_setup: dict) -> None:
    """Write ``base.py`` and ``base.pth``.

    Args:
        test_setup: The stock ``test_pipeline``, ``test_dataloader`` and ``test_evaluator``.
    """
    train_only(model, 'base')
    probe = torch.randn(1, 3, 128, 160)
    with scope_of(cfg), MODELS.switch_scope_and_registry(None) as host:
        config = _stock_model(cfg.model, host)
        stock_probe = _move_normalisation(model, config, probe)
        stock = revert_sync_batchnorm(MODELS.build(ConfigDict(config))).eval()
    # The host's timm wrapper has another name, flattens some names, and keeps unused stages.
    flat = {key.replace('.', '_'): value for key, value in model.state_dict().items()}
    weights = {
        key: flat.get(key.replace('.timm_model.', '.net.').replace('.', '_'), value).contiguous()
        for key, value in stock.state_dict().items()
    }
    stock.load_state_dict(weights)
    levels = zip(model.extract_feat(probe), stock.extract_feat(stock_probe), strict=True)
    for ours, theirs in levels:
        if ours.shape != theirs.shape or not torch.allclose(ours, theirs, atol=1e-3, rtol=1e-3):
            raise InputError("The host's TIMMBackbone computes other features for this network.")
    meta = dict(dataset_meta=plain(model.dataset_meta))
    (folder / 'base.pth').write_bytes(serialized(dict(meta=meta, state_dict=weights)))
    runtime = dict(default_scope=cfg.default_scope, visualizer=cfg.get('visualizer'))
    whole = dict(model=config, test_cfg=dict(type='TestLoop'), **runtime, **test_setup)
    Config(plain(whole)).dump(folder / 'base.py')
