"""The hosts' ordinary options work, or are refused in one line before the first step."""

import json
import shutil

import numpy as np
import pytest
import torch
from helpers import CONFIGS, Recorder, runner_of
from mmengine.config import Config
from mmengine.runner import Runner

from histnet_mm import InputError, config_path
from histnet_mm.apis import train
from histnet_mm.checkpoints.zoo import find_weights

ONE_RUN = {'phases': None, 'train_cfg.max_iters': 2}
BY_EPOCH = {
    'phases': None,
    'train_cfg': dict(_delete_=True, type='EpochBasedTrainLoop', max_epochs=2),
    'train_dataloader.sampler': dict(type='DefaultSampler', shuffle=True),
    'train_dataloader.dataset.indices': 9,
    'param_scheduler': [dict(type='PolyLR', eta_min=0.005)],
    'default_hooks.checkpoint': dict(by_epoch=True, interval=1),
}
PSP = dict(_delete_=True, type='HistPSPHead', in_channels=64, channels=8, num_classes=5)
POOLED = {'model.decode_head': dict(PSP, norm_cfg=dict(type='BN'))}


@pytest.mark.parametrize(
    ('options', 'cause'),
    [
        (POOLED | {'train_dataloader.batch_size': 1}, 'Raise train_dataloader.batch_size'),
        (POOLED | BY_EPOCH, 'drop_last=True'),
        (
            {'model.decode_head.loss_decode': dict(_delete_=True, type='OhemCrossEntropy')},
            'cannot compute',
        ),
        (BY_EPOCH | {'train_dataloader.sampler': dict(type='InfiniteSampler')}, 'never end'),
        ({'param_scheduler': [dict(type='PolyLR')]}, 'by_epoch=False'),
        (
            {'param_scheduler': [dict(type='PolyLR', by_epoch=False, end=120)]},
            'rate of 0 at end=120',
        ),
        ({'phases.2.train_cfg.max_iters': 0}, "1 or more for phase 'joint'"),
        ({'model.test_cfg': dict(mode='slide', crop_size=(32, 32), stride=(48, 48))}, 'no larger'),
    ],
)
def test_what_cannot_work_is_refused_before_a_step(scenes, tmp_path, options, cause):
    recorder = Recorder()
    with pytest.raises(InputError, match=cause) as refusal:
        runner = runner_of('seg', tmp_path, options)
        runner.register_hook(recorder)
        runner.train()
    assert recorder.steps == [] and '\n' not in str(refusal.value)


def test_a_run_by_epochs_can_be_lengthened(scenes, tmp_path):
    train(CONFIGS['seg'], tmp_path, BY_EPOCH)
    runner = runner_of('seg', tmp_path, BY_EPOCH | {'train_cfg.max_epochs': 3, 'resume': True})
    runner.register_hook(recorder := Recorder())
    runner.train()
    assert recorder.steps == [(tmp_path.name, step, pytest.approx(0.005)) for step in (6, 7, 8)]


def test_workers_accumulation_clipping_and_the_best_save(scenes, tmp_path):
    options = ONE_RUN | {
        'train_dataloader.num_workers': 1,
        'train_dataloader.persistent_workers': True,
        'val_dataloader.persistent_workers': True,
        'val_dataloader.batch_size': 4,
        'optim_wrapper.accumulative_counts': 2,
        'optim_wrapper.clip_grad': dict(max_norm=1),
        'default_hooks.checkpoint.save_best': 'mIoU',
    }
    train(CONFIGS['seg'], tmp_path, options)
    optimizer = torch.load(tmp_path / 'iter_2.pth')['optimizer']
    assert {int(entry['step']) for entry in optimizer['state'].values()} == {1}
    assert torch.load(tmp_path / 'best_mIoU_iter_2.pth')['meta']['iter'] == 2
    assert train(CONFIGS['seg'], tmp_path, options, resume=True)  # no worker still holds the lock


def test_a_class_name_is_text_to_the_hosts_pictures(scenes, tmp_path):
    other = shutil.copytree(scenes, tmp_path / 'other')
    names = ['bill_$1_$5', '$\\nonsense{$', 'a $b_$', '$^^$']
    info = json.loads((other / 'dataset.json').read_text())
    (other / 'dataset.json').write_text(json.dumps(info | dict(objects=names)))
    options = {f'{use}_dataloader.dataset.name': str(other) for use in ('train', 'val')}
    weights = train(CONFIGS['det'], tmp_path / 'run', options | ONE_RUN)
    assert list(torch.load(weights)['meta']['dataset_meta']['classes']) == names
    assert len(list(tmp_path.glob('run/*/vis_data/vis_image/val_*.png'))) == 3


@pytest.mark.parametrize('task', ['seg', 'det'])
def test_the_hosts_inferencers_run_the_shipped_models(task):
    import matplotlib.cbook
    import mmdet.apis
    import mmseg.apis

    from histnet_mm.apis import load_inferencer

    name = dict(
        seg='histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256',
        det='histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400',
    )[task]
    photo = matplotlib.cbook.get_sample_data('grace_hopper.jpg', asfileobj=False)
    (ours,), files = load_inferencer(name)(photo), (config_path(name), find_weights(name))
    if task == 'seg':
        by_class = mmseg.apis.MMSegInferencer(*files, device='cpu')(photo)['predictions']
        sample = mmseg.apis.inference_model(mmseg.apis.init_model(*files, 'cpu'), photo)
        for theirs in (by_class, sample.pred_sem_seg.data[0].numpy()):
            assert np.mean(theirs == ours) > 0.99
    else:
        (by_class,) = mmdet.apis.DetInferencer(*files, device='cpu')(photo)['predictions']
        sample = mmdet.apis.inference_detector(
            mmdet.apis.init_detector(*files, device='cpu'), photo
        )
        for theirs in (by_class['bboxes'][0], sample.pred_instances.bboxes[0]):
            np.testing.assert_allclose(theirs, ours.boxes[0], atol=2)


def test_mmsegs_own_runner_refuses_what_ours_would(trained, tmp_path):
    """mmseg's test.py builds this runner, whatever the config's runner_type."""

    def test(weights, options=None):
        cfg = Config.fromfile(config_path(CONFIGS['seg']))
        cfg.merge_from_dict(dict(work_dir=str(tmp_path), load_from=str(weights)) | (options or {}))
        cfg.default_hooks.checkpoint = dict(type='CheckpointHook')
        return Runner.from_cfg(cfg).test()

    with pytest.raises(InputError, match='another model'):
        test(trained('det')[1])
    with pytest.raises(InputError, match='only a variable'):
        test(trained('seg')[1], {'test_pipeline.0.to_float32': True})
