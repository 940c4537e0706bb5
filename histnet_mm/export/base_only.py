"""Stage 1 alone, as a config and checkpoint that need no histnet_mm.

The paper finds that joint training improves the base too, so it can be deployed by itself.
"""

import copy
import inspect
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, Registry

from histnet_mm.apis.configs import task_of
from histnet_mm.apis.models import eval_dataset, scope_of
from histnet_mm.context import ContextStages
from histnet_mm.data.prepared import Prepared
from histnet_mm.engine.checkpoint_hook import plain
from histnet_mm.engine.config_tree import nested_dicts
from histnet_mm.errors import InputError
from histnet_mm.models.freezing import train_only

OUR_ARGUMENTS = {
    *list(inspect.signature(ContextStages).parameters)[2:],
    *('precision', 'num_voters', 'sampled_votes', 'report_stages', 'keep_logits', 'two_pass'),
}


def _stock_model(config: dict, host: Registry) -> dict:
    """Rewrite each of our modules as the host's class that it extends or equals."""
    config = copy.deepcopy(config)
    for node in nested_dicts(config):
        kind = node.get('type')
        ours = host.get(kind) if isinstance(kind, str) else None
        if kind == 'HistogramNeck' or node.get('crf') is not None:
            raise InputError(
                'The hosts have no histogram neck and no CRF, so this base is not stock.'
            )
        if kind == 'TimmBackbone':
            stock = dict(model_name=node['model_name'], out_indices=node['out_indices'])
            stock |= node.get('model_args') or {}
            node.clear()
            node.update(stock, type='mmseg.TIMMBackbone', pretrained=False)
        elif kind == 'MatmulRoIExtractor':
            extractor = MODELS.build(node)
            layer = dict(output_size=extractor.output_size, sampling_ratio=extractor.sampling_ratio)
            node.clear()
            node.update(
                type='SingleRoIExtractor',
                roi_layer=dict(type='RoIAlign', **layer),
                out_channels=config['roi_head']['bbox_head']['in_channels'],
                featmap_strides=[extractor.stride],
            )
        elif ours and any(base.__module__.startswith('histnet_mm') for base in ours.__mro__):
            parents = [b for b in ours.__bases__ if not b.__module__.startswith('histnet_mm')]
            if not (parents and ours.__name__.startswith(('Hist', 'Tiled'))):
                raise InputError(f'The hosts have no {kind}, so this base is not a stock model.')
            node['type'] = parents[-1].__name__
        if node.get('type') != kind or not kind:
            for key in OUR_ARGUMENTS & set(node):
                del node[key]
    return config


def _stock_test_setup(cfg: Config, meta: dict) -> dict:
    """Return what the host's ``test.py`` and inferencers read. Prepared data gets a stock class."""
    pipeline, loader = eval_dataset(cfg)['pipeline'], dict(cfg.test_dataloader)
    evaluator, is_seg = cfg.test_evaluator, task_of(cfg) == 'seg'
    if loader['dataset']['type'].startswith('Prepared'):
        root = Prepared.folder(loader['dataset']['name']).absolute()
        split = loader['dataset']['split']
        dataset = dict(data_root=str(root), test_mode=True, pipeline=pipeline)
        dataset['metainfo'] = dict(classes=meta['classes'], palette=meta['palette'])
        if is_seg:
            folders = dict(img_path='images', seg_map_path='masks')
            dataset |= dict(
                type='BaseSegDataset', ann_file=f'{split}.masks.txt', data_prefix=folders
            )
            if root.exists():  # the host reads one ending only
                first_image = Prepared(root).annotations(split, 'masks')[0][0]
                dataset['img_suffix'] = Path(first_image).suffix
        else:
            ann_file = f'{split}.instances.json'
            dataset |= dict(type='CocoDataset', ann_file=ann_file, data_prefix=dict(img='images'))
        loader['dataset'] = dataset
    if isinstance(evaluator, dict) and evaluator['type'] == 'StageIoUMetric':
        evaluator = dict(type='IoUMetric')
    elif isinstance(evaluator, dict) and evaluator['type'] == 'StageMetric':
        evaluator = dict(evaluator['metric'])
        if evaluator['type'] == 'CocoMetric':
            dataset = loader['dataset']
            evaluator.setdefault('ann_file', str(Path(dataset['data_root'], dataset['ann_file'])))
    return dict(
        default_scope=cfg.default_scope,
        test_pipeline=pipeline,
        test_dataloader=loader,
        test_evaluator=evaluator,
        test_cfg=dict(type='TestLoop'),
        visualizer=cfg.get('visualizer'),
    )


@torch.no_grad()
def export_base(cfg: Config, model: Any, folder: Path) -> None:
    train_only(model, 'base')
    with scope_of(cfg), MODELS.switch_scope_and_registry(None) as host:
        config = _stock_model(cfg.model, host)
        stock = revert_sync_batchnorm(MODELS.build(config)).eval()
    # The host's timm wrapper has another name, flattens some names, and keeps unused stages.
    flat = {key.replace('.', '_'): value for key, value in model.state_dict().items()}
    weights = {
        key: flat.get(key.replace('.timm_model.', '.net.').replace('.', '_'), value).contiguous()
        for key, value in stock.state_dict().items()
    }
    stock.load_state_dict(weights)
    probe = torch.randn(1, 3, 128, 160)
    for ours, theirs in zip(model.extract_feat(probe), stock.extract_feat(probe), strict=True):
        if ours.shape != theirs.shape or not torch.allclose(ours, theirs, atol=1e-3, rtol=1e-3):
            raise InputError("The host's TIMMBackbone computes other features for this network.")
    meta = plain(model.dataset_meta)
    torch.save(dict(meta=dict(dataset_meta=meta), state_dict=weights), folder / 'base.pth')
    Config(plain(dict(model=config, **_stock_test_setup(cfg, meta)))).dump(folder / 'base.py')
