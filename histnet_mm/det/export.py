"""A detector for the stock host."""

from pathlib import Path
from typing import Any

from mmengine.config import Config

from histnet_mm.export.base_only import stock_dataset
from histnet_mm.tasks.configs import eval_dataset


def stock_test_setup(cfg: Config, model: Any) -> dict:
    """Return what mmdet's ``test.py`` and inferencers read."""
    pipeline, loader = eval_dataset(cfg)['pipeline'], dict(cfg.test_dataloader)
    if loader['dataset']['type'] == 'PreparedDetDataset':
        common, split = stock_dataset(loader['dataset'], model.dataset_meta)
        files = dict(ann_file=f'{split}.instances.json', data_prefix=dict(img='images'))
        loader['dataset'] = dict(common, type='CocoDataset', pipeline=pipeline, **files)
    evaluator, dataset = cfg.test_evaluator, loader['dataset']
    if isinstance(evaluator, dict) and evaluator['type'] == 'StageMetric':
        evaluator = dict(evaluator['metric'])
        if evaluator['type'] == 'CocoMetric':
            evaluator.setdefault('ann_file', str(Path(dataset['data_root'], dataset['ann_file'])))
    return dict(test_pipeline=pipeline, test_dataloader=loader, test_evaluator=evaluator)
