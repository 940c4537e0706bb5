"""Every config builds and keeps the house rules, and each code path trains a step."""

import ast
import copy
from functools import cache

import pytest
import torch
from helpers import ROOT, build, det_batch, seg_batch
from mmengine.dataset import Compose
from mmengine.optim import build_optim_wrapper
from mmengine.registry import METRICS

from histnet_mm import InputError, control_phases
from histnet_mm.caption.chain import convnet_chain
from histnet_mm.caption.datasets import CaptionedImage
from histnet_mm.engine.plan import plan_phases
from histnet_mm.models.freezing import train_only
from histnet_mm.tasks.configs import load_config, scope_of

PATHS = {path.stem: path for path in sorted(ROOT.glob('configs/[!_]*/*.py'))}
CONTROLS = [name for name, path in PATHS.items() if 'control_phases(' in path.read_text()]
STEPPED = [
    'captioner-ma-hist_mv3_1xb100-2k_flickr8k',
    'captioner-ma-ml-sl-ms-retrieval_mv3_1xb100-2k_flickr8k',
    'captioner-tuned_mv3_1xb100-1500_flickr8k',
    'encnet_mv3-d16_1xb8-3k_siftflow-256x256',
    'faster-rcnn_tiny_scenes',
    'gcnet_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-deeplab_vgg16_1xb10-100k_voc12aug-321x321',
    'histnet-deeplab_vgg16_1xb2-500_voc07-321x321',
    'histnet-deeplabv3-neck_r50-d8_1xb4-26k_voc12aug-512x512',
    'histnet-deeplabv3plus_r50-d8_1xb4-26k_voc12aug-512x512',
    'histnet-faster-rcnn-fc7global_mv3-fpn_1xb8-5k_voc07-400',
    'histnet-faster-rcnn-fixbins_mv3-fpn_1xb8-5k_voc07-400',
    'histnet-faster-rcnn-neck_mv3-fpn_1xb8-5k_voc07-400',
    'histnet-faster-rcnn-neck_r50-fpn_1xb2-36k_voc07',
    'histnet-faster-rcnn-sampled_mv3-fpn_1xb8-5k_voc07-400',
    'histnet-faster-rcnn_vgg16_1xb2-130k_voc07',
    'histnet-fcn-crf_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-e2e_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-fc7global_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-fixbins_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-neck_r50-d8_1xb4-26k_voc12aug-512x512',
    'histnet-fcn-recurrent_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-scoreglobal_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-slide_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-twopass_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn-unlocked_mv3-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256',
    'histnet-fcn32s_vgg16_1xb10-100k_siftflow-256x256',
    'histnet-fcn_dinov2-s_1xb8-2k_siftflow-224x224',
    'histnet-fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256',
    'histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256',
    'manet_tiny_scenes',
    'mlnet_convnext-t_1xb32-100_voc07',
    'mlnet_mv3_1xb32-300_voc07',
    'mlnet_vgg16_1xb100-50k_coco',
    'pspnet_mv3-d16_1xb8-3k_siftflow-256x256',
]


@cache
def _loaded(name):
    return load_config(PATHS[name], dict(work_dir='unused'))


def loaded(name):
    return copy.deepcopy(_loaded(name))


def parent_experiment(name):
    """Return the name of the config outside _base_ that a config inherits from, if any."""
    bases = ast.literal_eval(ast.parse(PATHS[name].read_text()).body[0].value)
    paths = [bases] if isinstance(bases, str) else bases
    stems = [path.rpartition('/')[2].removesuffix('.py') for path in paths]
    return next((stem for stem in stems if stem in PATHS), None)


def test_names_are_unique_and_free_of_dots():
    stems = [path.stem for path in ROOT.glob('configs/**/*.py')]
    assert len(set(stems)) == len(stems) and not any('.' in stem for stem in stems)


def test_no_config_inherits_from_an_experiment_with_another_backbone_or_other_data():
    def backbone_and_data(name):
        fields = name.split('_')
        return fields[1].replace('-frozen', ''), fields[-1]

    parents = {name: parent for name in PATHS if (parent := parent_experiment(name))}
    assert len(parents) > 50
    for name, parent in parents.items():
        assert backbone_and_data(name) == backbone_and_data(parent), name


def images_of(loader):
    """Describe a loader's images as a set of disjoint parts."""
    dataset = loader['dataset']
    split, _, part = dataset['split'].partition('.')
    splits = ('train', 'val') if split == 'trainval' else (split,)
    parts = (part,) if part else ('rest', 'held')
    return {(dataset['name'], split, part) for split in splits for part in parts}


@pytest.mark.parametrize('name', PATHS)
def test_a_config_keeps_its_splits_apart_and_its_pipelines_in_step(name):
    cfg = _loaded(name)
    for phase in cfg.get('phases', [{}]):
        assert not any(key.endswith('_dataloader') for key in phase)
    loaders = [cfg.get(f'{use}_dataloader') for use in ('train', 'val', 'test')]
    images = [images_of(loader) for loader in loaders if loader]
    assert len(set().union(*images)) == sum(map(len, images))
    if cfg.get('default_scope', 'mmengine') != 'mmengine':
        assert cfg.train_pipeline == cfg.train_dataloader.dataset.pipeline
        assert all(cfg.test_pipeline == loader.dataset.pipeline for loader in loaders[1:] if loader)


def steps(name):
    return sum(phase['train_cfg']['max_iters'] for phase in _loaded(name).phases)


@pytest.mark.parametrize('name', CONTROLS)
def test_a_control_trains_as_long_and_as_fast_as_its_model(name):
    model = parent_experiment(name) or 'histnet-fcn_' + name.partition('_')[2]  # or it is a rival
    control, histnet = _loaded(name), _loaded(model)
    assert steps(name) == steps(model)
    assert [phase['name'] for phase in control.phases] == ['base', 'longer']
    assert control.phases[-1]['lr_scale'] == histnet.phases[-1]['lr_scale']
    for key in ('optim_wrapper', 'param_scheduler', 'train_dataloader', 'test_dataloader'):
        assert control[key] == histnet[key]


def test_every_ablation_on_the_light_segmentor_takes_the_controls_steps():
    names = [name for name, path in PATHS.items() if path.parent.name == 'histnet_fcn']
    assert {steps(name) for name in names} == {3000}


@pytest.mark.parametrize('unit', ['max_iters', 'max_epochs'])
def test_control_phases_join_what_follows_the_base(unit):
    def phase(name, train, length, **more):
        return dict(name=name, train=train, train_cfg={unit: length}, **more)

    base = [phase('coarse', 'base', 7), phase('base', 'base', 5)]
    added = [phase('context', 'new', 2), phase('joint', 'all', 4, lr_scale=0.3)]
    assert control_phases(base + added) == [*base, phase('longer', 'all', 6, lr_scale=0.3)]
    for phases, cause in (
        (base, 'only the base'),
        ([*base, dict(name='context', train='new')], 'needs the length'),
        ([*base, phase('joint', 'all', 4, param_scheduler=[])], 'its own length'),
    ):
        with pytest.raises(InputError, match=cause):
            control_phases(phases)


def model_config(cfg):
    model = copy.deepcopy(cfg.model)
    if model.type == 'Convnet':
        return dict(model, labels=['a', 'b'])
    if model.type == 'Captioner':
        chain = convnet_chain(cfg)
        convnets = {name: dict(chain[name].cfg.model, labels=['a', 'b']) for name in model.convnets}
        return dict(model, convnets=convnets, words=['a', 'dog'])
    return model


def step_and_predict(cfg, model):
    if cfg.default_scope == 'mmseg':
        model.data_preprocessor.size = (64, 64)
        batch = seg_batch((50, 61), (50, 61), classes=model.num_classes)
    elif cfg.default_scope == 'mmdet':
        model.train_cfg.rcnn.sampler.num = model.roi_head.bbox_sampler.num = 8
        model.test_cfg.rpn.max_per_img = model.roi_head.num_voters = 8
        batch = det_batch([[5, 5, 60, 50]], [])
    elif cfg.model.type == 'Convnet':
        batch = dict(
            inputs=torch.rand(2, 3, model.size, model.size), data_samples=torch.eye(2).bool()
        )
    else:
        features, gallery = (
            torch.rand(2, model.lstm.from_image.in_features).numpy(),
            model.gallery_of(['a dog']),
        )
        batch = [CaptionedImage(row, row, ('a dog',), features[row], gallery) for row in range(2)]
    losses = model.train()(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')
    loss, _ = model.parse_losses(losses)
    loss.backward()
    assert loss.isfinite()
    assert [
        name for name, p in model.named_parameters() if p.requires_grad and p.grad is None
    ] == []
    with torch.no_grad():
        assert len(model.eval().test_step(batch)) == 2


@pytest.mark.parametrize('name', PATHS)
def test_a_config_builds(name):
    cfg = loaded(name)
    with scope_of(cfg):
        phases = (
            [(phase.cfg, phase.part) for phase in plan_phases(cfg)]
            if 'train_cfg' in cfg
            else [(cfg, 'all')]
        )
        for own, part in phases:
            with torch.device('meta'), pytest.MonkeyPatch.context() as patch:
                patch.setattr(torch.nn.Module, 'to', lambda self, *_, **__: self)
                model = build(model_config(own), own.get('default_scope', 'mmengine'))
            train_only(model, part)
            if 'optim_wrapper' in own:
                own.optim_wrapper.optimizer.pop('fused', None)
                assert build_optim_wrapper(model, own.optim_wrapper).optimizer.param_groups
        for pipeline in ('train_pipeline', 'test_pipeline', 'tta_pipeline'):
            Compose(cfg.get(pipeline))
        if 'test_evaluator' in cfg:
            METRICS.build(cfg.test_evaluator)


def code_paths(node, key=''):
    """Yield what picks a model's code: each key, with its value if that is a name or a switch."""
    if isinstance(node, dict):
        yield key, None
        for child, value in node.items():
            if child not in ('_scope_', 'frozen_layers', 'model_name', 'convnets'):
                yield from code_paths(value, f'{key}.{child}')
    elif isinstance(node, list | tuple):
        for value in node:
            yield from code_paths(value, key)
    else:
        yield key, node if isinstance(node, str | bool) else None


def test_the_stepped_configs_cover_every_code_path():
    covered = {path for name in STEPPED for path in code_paths(_loaded(name).model)}
    missed = {name: set(code_paths(_loaded(name).model)) - covered for name in PATHS}
    assert {name: paths for name, paths in missed.items() if paths} == {}


@pytest.mark.parametrize('name', STEPPED)
def test_a_config_trains_a_step_and_predicts(name):
    cfg = loaded(name)
    if (cfg.model.get('test_cfg') or {}).get('crf') is not None:
        pytest.importorskip('pydensecrf')
    with scope_of(cfg):
        step_and_predict(cfg, build(model_config(cfg), cfg.get('default_scope', 'mmengine')))
