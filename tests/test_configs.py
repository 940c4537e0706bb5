"""Every config builds, and every distinct architecture trains a step and predicts."""

import copy

import pytest
import torch
from helpers import ROOT, build, det_batch, seg_batch
from mmengine.dataset import Compose
from mmengine.optim import build_optim_wrapper
from mmengine.registry import METRICS

from histnet_mm.apis.configs import load_config, task_of
from histnet_mm.apis.models import scope_of
from histnet_mm.caption.chain import convnet_chain
from histnet_mm.caption.datasets import CaptionedImage
from histnet_mm.engine.phases import phase_configs
from histnet_mm.models.freezing import train_only

PATHS = sorted(ROOT.glob('configs/[!_]*/*.py'))
STEPPED = set()


def test_names_are_unique_and_free_of_dots():
    stems = [path.stem for path in ROOT.glob('configs/**/*.py')]
    assert len(set(stems)) == len(stems) and not any('.' in stem for stem in stems)


def model_config(cfg):
    model = copy.deepcopy(cfg.model)
    if model.type == 'Convnet':
        return dict(model, labels=['a', 'b'])
    if model.type == 'Captioner':
        chain = convnet_chain(cfg)
        convnets = {name: dict(chain[name].model, labels=['a', 'b']) for name in model.convnets}
        return dict(model, convnets=convnets, words=['a', 'dog'])
    return model


def step_and_predict(cfg, model):
    if task_of(cfg) == 'seg':
        in_patches = 'patch14' in cfg.model.backbone.get('model_name', '')
        model.data_preprocessor.size = (56, 56) if in_patches else (64, 64)
        size = (42, 56) if in_patches else (50, 61)
        batch = seg_batch(size, size, classes=model.num_classes)
    elif task_of(cfg) == 'det':
        model.train_cfg.rcnn.sampler.num = model.roi_head.bbox_sampler.num = 8
        model.test_cfg.rpn.max_per_img = model.roi_head.num_voters = 8
        batch = det_batch([[5, 5, 60, 50]], [])
    elif cfg.model.type == 'Convnet':
        batch = dict(
            inputs=torch.rand(2, 3, model.size, model.size), data_samples=torch.eye(2).bool()
        )
    else:
        model.data_preprocessor.caches = [
            [torch.rand(2, model.lstm.from_image.in_features).numpy()]
        ]
        model.set_gallery(['a dog'])
        batch = [CaptionedImage(row, row, ('a dog',)) for row in range(2)]
    losses = model.train()(**model.data_preprocessor(copy.deepcopy(batch), True), mode='loss')
    loss, _ = model.parse_losses(losses)
    loss.backward()
    assert loss.isfinite()
    assert [
        name for name, p in model.named_parameters() if p.requires_grad and p.grad is None
    ] == []
    with torch.no_grad():
        assert len(model.eval().test_step(batch)) == 2


def architecture(cfg):
    """What sets a model's code path. The light families cover the ablations of the large ones."""
    model = copy.deepcopy(cfg.model.to_dict())
    if 'VGG' in str(model):
        head = model.get('decode_head') or model['roi_head']
        return model['backbone']['depth'], head['type'], head.get('skip_channels')
    if model['type'] == 'Captioner':
        return model['retrieval'] if 'retrieval' in model else model.get('pooling', {}).get('kind')
    return repr(model)


@pytest.mark.parametrize('path', PATHS, ids=lambda path: path.stem)
def test_config(path):
    cfg = load_config(path, dict(work_dir='unused'))
    with scope_of(cfg):
        for phase in phase_configs(cfg):
            with torch.device('meta'), pytest.MonkeyPatch.context() as patch:
                patch.setattr(torch.nn.Module, 'to', lambda self, *_, **__: self)
                model = build(model_config(phase), phase.get('default_scope', 'mmengine'))
            train_only(model, phase.phase.train)
            if 'optim_wrapper' in phase:
                phase.optim_wrapper.optimizer.pop('fused', None)
                assert build_optim_wrapper(model, phase.optim_wrapper).optimizer.param_groups
        for loader in ('train_dataloader', 'test_dataloader'):
            Compose(cfg.get(loader, {}).get('dataset', {}).get('pipeline'))
        if 'test_evaluator' in cfg:
            METRICS.build(cfg.test_evaluator)
        if architecture(cfg) not in STEPPED:
            STEPPED.add(architecture(cfg))
            if (cfg.model.get('test_cfg') or {}).get('crf') is not None:
                pytest.importorskip('pydensecrf')
            step_and_predict(cfg, build(model_config(cfg), cfg.get('default_scope', 'mmengine')))
