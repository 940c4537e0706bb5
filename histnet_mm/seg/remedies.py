"""Mend and check an mmseg config that ``HistRunner`` is given."""

from mmengine.config import Config

from histnet_mm.data.prepared import check_class_count
from histnet_mm.engine.config_tree import nested_dicts
from histnet_mm.engine.runner import HistRunner


def leave_padding_to_the_preprocessor(cfg: Config) -> None:
    """Drop ``Pad`` from training pipelines: it hides the padding, which would then vote."""
    if 'decode_head' in cfg.model and (cfg.model.get('data_preprocessor') or {}).get('size'):
        for node in nested_dicts(cfg.get('train_dataloader')):
            if 'pipeline' in node:
                node['pipeline'] = [step for step in node['pipeline'] if step['type'] != 'Pad']


def check_classes(cfg: Config) -> None:
    for name in ('decode_head', 'auxiliary_head'):
        if isinstance(head := cfg.model.get(name), dict):
            check_class_count(cfg, 'classes', head.get('num_classes'), f'model.{name}.num_classes')


HistRunner.remedies += [leave_padding_to_the_preprocessor, check_classes]
