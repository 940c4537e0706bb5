import pytest
import torch
from helpers import CONFIGS, brief, state
from mmengine.dataset import InfiniteSampler
from mmengine.hooks import Hook
from mmengine.registry import HOOKS

from histnet_mm import InputError
from histnet_mm.apis import test as score
from histnet_mm.apis import train

BINS = 'decode_head.context.stage2.encoder.histogram.centers'


def test_each_phase_trains_its_own_part(trained):
    folder = trained('seg')[1].parent
    base, context, joint = (
        state(folder / name / 'final.pth') for name in ('base', 'context', 'joint')
    )
    assert not any('context' in key for key in base)
    assert all(torch.equal(context[key], value) for key, value in base.items())  # BatchNorm too
    assert torch.equal(context[BINS][0], torch.linspace(0, 1, 6))
    assert context['decode_head.context.stage2.shift.weight'].any()
    assert [key for key in joint if torch.equal(joint[key], context[key])] == [
        'backbone.input_affine'
    ]
    assert (folder / 'final.pth').read_bytes() == (folder / 'joint/final.pth').read_bytes()


def test_load_from_supplies_the_base_to_an_ablation(trained, tmp_path):
    base = trained('seg')[1].parent / 'base' / 'final.pth'
    options = brief('seg', 2) | {
        'load_from': str(base),
        'model.decode_head.context.learn_bins': False,
    }
    final = state(train(CONFIGS['seg'], tmp_path, options, amp=True))
    assert not (tmp_path / 'base').exists()
    assert torch.equal(final[BINS][0], torch.linspace(0, 1, 6))
    with pytest.raises(InputError, match='already holds a run'):
        train(CONFIGS['seg'], tmp_path, options)


def test_another_models_checkpoint_is_refused(trained, tmp_path):
    with pytest.raises(InputError, match='another model'):
        score(CONFIGS['seg'], trained('det')[1], tmp_path)
    narrow = {'model.decode_head.channels': 8}
    with pytest.raises(InputError, match='another shape'):
        score(*trained('seg'), tmp_path, narrow)
    with pytest.raises(InputError, match='another model'):  # or a random head would stay frozen
        train(CONFIGS['seg'], tmp_path, narrow | dict(load_from=str(trained('seg')[1])))


@pytest.mark.parametrize(
    ('options', 'message'),
    [
        ({'train_cfg.max_iters': 5}, 'no effect'),
        ({'optim_wrapper.optimizer.lr': 1e30, 'phases.0.train_cfg.max_iters': 4}, 'diverged'),
        ({'phases.1.name': 'base'}, 'name of its own'),
        ({'phases.0.train': 'new'}, 'nothing has trained it'),
        ({'model.decode_head.num_classes': 7}, 'has 5 classes'),
        ({'model.test_cfg.two_pas': True}, 'two_pas'),
    ],
)
def test_a_bad_config_saves_nothing(scenes, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        train(CONFIGS['seg'], tmp_path, options)
    assert not list(tmp_path.rglob('*.pth'))


def test_resuming_reads_only_the_batches_that_remain(scenes, tmp_path, monkeypatch):
    from histnet_mm.seg.dataset import PreparedSegDataset

    @HOOKS.register_module(force=True)
    class Forget(Hook):
        def before_train(self, runner):
            read.clear()

    read, prepare = [], PreparedSegDataset.prepare_data
    monkeypatch.setattr(
        PreparedSegDataset, 'prepare_data', lambda s, i: read.append(i) or prepare(s, i)
    )
    options = dict(phases=None, val_dataloader=None, val_cfg=None, val_evaluator=None)
    options |= dict(custom_hooks=[dict(type='Forget')])
    train(CONFIGS['seg'], tmp_path, options | {'train_cfg.max_iters': 3})
    train(CONFIGS['seg'], tmp_path, options | {'train_cfg.max_iters': 5}, resume=True)
    order = iter(InfiniteSampler(range(32), seed=0))
    assert read == [next(order) for _ in range(20)][12:]


def test_tensorboard_gets_bin_drift_and_sample_predictions(trained, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    options = brief('seg', 2) | {
        'load_from': str(trained('seg')[1]),
        'visualizer.vis_backends': [dict(type='TensorboardVisBackend')],
        'default_hooks.bin_drift.interval': 2,
    }
    train(CONFIGS['seg'], tmp_path, options)
    events = EventAccumulator(str(next(tmp_path.glob('joint/*/vis_data')))).Reload()
    assert events.Scalars(f'drift/{BINS}')[0].value > 0
    assert events.Tags()['images'] == ['val_0', 'val_1', 'val_2']
