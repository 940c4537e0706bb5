import re

import pytest
from helpers import CONFIGS
from mmengine.config import Config
from mmengine.registry import RUNNERS

from histnet_mm import InputError, config_path
from histnet_mm.apis import load_config


@pytest.mark.parametrize(
    ('task', 'key', 'nearest'),
    [
        ('seg', 'optim_wraper.optimizer.lr', 'optim_wrapper'),
        ('seg', 'phases.0.lr_scal', 'phases.0.lr_scale'),
        ('seg', 'phases.1.train_cfg.max_iter', 'phases.1.train_cfg.max_iters'),
        ('seg', 'phases.7.train_cfg.max_iters', r'phases.\d.train_cfg.max_iters'),
        ('seg', 'test_pipeline.1.scale', 'test_dataloader.dataset.pipeline'),
        ('seg', 'train_cfg.max_iters', 'phases.0.train_cfg.max_iters'),
        ('seg', 'seed', 'randomness.seed'),
        ('seg', 'optim_wrapper.lr', 'optim_wrapper.optimizer.lr'),
        ('seg', 'train_dataloader.batchsize', 'train_dataloader.batch_size'),
        ('seg', 'model.decode_head.num_stage', 'model.decode_head.num_stages'),
        ('seg', 'model.decode_head.context.learn_bin', 'model.decode_head.context.learn_bins'),
        ('seg', 'default_hooks.chekpoint.interval', 'default_hooks.checkpoint'),
        ('seg', 'default_hooks.checkpoint.intervall', 'default_hooks.checkpoint.interval'),
        ('det', 'model.test_cfg.rcnn.score_th', 'model.test_cfg.rcnn.score_thr'),
        ('det', 'model.test_cfg.score_thr', 'model.test_cfg.rcnn.score_thr'),
        ('caption', 'model.beam', 'model.beams'),
    ],
)
def test_an_override_without_effect_names_the_nearest_key(task, key, nearest):
    with pytest.raises(InputError, match=rf'The nearest key is {nearest}\.$'):
        load_config(CONFIGS[task], {key: 5})


def test_new_keys_that_something_reads_are_taken():
    options = {
        'phases.0.lr_scale': 5,
        'phases.1.optim_wrapper.optimizer.betas': (0.5, 0.9),
        'optim_wrapper.paramwise_cfg.custom_keys.backbone.decay_mult': 0,
        'model.roi_head.context.learn_bins': False,
        'model.backbone.norm_eval': True,
        'model.test_cfg.rcnn.min_bbox_size': 2,
        'default_hooks.mine': dict(type='EmptyCacheHook', priority='LOW'),
        'train_dataloader.drop_last': True,
        'find_unused_parameters': True,
    }
    cfg = load_config(CONFIGS['det'], options)
    assert cfg.phases[0].lr_scale == 5 and cfg.model.roi_head.context == dict(learn_bins=False)


def test_the_runner_checks_what_a_hosts_script_or_a_program_changed(tmp_path):
    cfg = Config.fromfile(config_path(CONFIGS['seg']))
    cfg.work_dir = str(tmp_path)
    cfg.test_pipeline = [*cfg.test_pipeline, dict(type='Resize', scale=(48, 48))]
    with pytest.raises(InputError, match='only a variable'):
        RUNNERS.build(cfg)
    cfg.test_dataloader.dataset.pipeline = cfg.test_pipeline
    assert RUNNERS.build(cfg).cfg.test_dataloader.dataset.pipeline[-1].scale == (48, 48)


@pytest.mark.parametrize(
    ('line', 'nearest'),
    [
        ('optim_wraper = dict(optimizer=dict(lr=1))', 'optim_wrapper'),
        ("train_pipeline = [dict(type='LoadImageFromFile')]", 'train_dataloader.dataset.pipeline'),
        ("phases = [dict(name='a', train='all', max_iters=5)]", 'phases.0.'),
    ],
)
def test_the_same_mistakes_in_a_child_config(tmp_path, line, nearest):
    (tmp_path / 'child.py').write_text(f'_base_ = [{config_path(CONFIGS["seg"])!r}]\n{line}\n')
    with pytest.raises(InputError, match=f'The nearest key is {re.escape(nearest)}'):
        load_config(tmp_path / 'child.py')
