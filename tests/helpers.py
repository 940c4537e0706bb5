import resource
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import torch
from mmengine.config import ConfigDict
from mmengine.hooks import Hook
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import MODELS, RUNNERS, DefaultScope
from mmengine.structures import InstanceData, PixelData

from histnet_mm.apis import load_config

ROOT = Path(__file__).parents[1]
CONFIGS = dict(
    seg='histnet-fcn_tiny_scenes',
    det='histnet-faster-rcnn_tiny_scenes',
    caption='captioner_tiny_scenes',
)


def brief(task, steps):
    """Options that cut each phase of a demo config to a few steps."""
    if task != 'caption':
        return {f'phases.{index}.train_cfg.max_iters': steps for index in range(3)}
    options = {f'convnets.{name}.options.train_cfg.max_iters': steps for name in ('ml', 'ma')}
    return options | {'train_cfg.max_iters': 3 * steps}


def flags(options):
    return ['--cfg-options', *(f'{key}={value}' for key, value in options.items())]


def host_script(host, name):
    return Path(find_spec(host).origin).parent / '.mim' / 'tools' / name


def run(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


@contextmanager
def file_size_limit(size):
    """Make a longer write fail, as on a full disk."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def state(path):
    return torch.load(path, weights_only=True)['state_dict']


def build(config, scope):
    with DefaultScope.overwrite_default_scope(scope):
        return revert_sync_batchnorm(MODELS.build(ConfigDict(config))).eval()


def wake(module, std=0.3):
    """Give zero-initialised layers weights, so that the context has an effect."""
    for parameter in module.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=std)
    return module


def seg_batch(*sizes, classes=4):
    from mmseg.structures import SegDataSample

    samples = [
        SegDataSample(
            metainfo=dict(ori_shape=size, img_shape=size, img_path='image.png'),
            gt_sem_seg=PixelData(data=torch.randint(classes, (1, *size))),
        )
        for size in sizes
    ]
    return dict(inputs=[torch.rand(3, *size) * 255 for size in sizes], data_samples=samples)


def det_batch(*boxes, size=(64, 96)):
    from mmdet.structures import DetDataSample

    samples = []
    for image in boxes:
        bboxes = torch.tensor(image, dtype=torch.float32).view(-1, 4)
        meta = dict(ori_shape=size, img_shape=size, scale_factor=(1.0, 1.0))
        truth = InstanceData(bboxes=bboxes, labels=torch.arange(len(bboxes)) % 3)
        samples.append(DetDataSample(metainfo=meta, gt_instances=truth))
    return dict(inputs=[torch.rand(3, *size) * 255 for _ in boxes], data_samples=samples)


def runner_of(task, work_dir, options):
    return RUNNERS.build(load_config(CONFIGS[task], options | dict(work_dir=str(work_dir))))


class Recorder(Hook):
    """Keep each step's folder, number and highest rate."""

    def __init__(self):
        self.steps = []

    def before_train_iter(self, runner, batch_idx, data_batch=None):
        rate = max(group['lr'] for group in runner.optim_wrapper.optimizer.param_groups)
        self.steps.append((Path(runner.work_dir).name, runner.iter, rate))
