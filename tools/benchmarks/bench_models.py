"""Training steps and inference against the stock hosts, on prepared SIFT Flow and VOC 2007."""

import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from harness import Work, race_processes, report
from mmengine.config import Config
from mmengine.logging import MMLogger
from mmengine.optim import build_optim_wrapper
from mmengine.registry import init_default_scope
from mmengine.runner import Runner, set_random_seed
from PIL import Image

from histnet_mm.apis import load_config, load_inferencer
from histnet_mm.apis.export import export
from histnet_mm.apis.infer import infer_files
from histnet_mm.cli.allocator import reuse_freed_memory
from histnet_mm.data.prepared import Prepared
from histnet_mm.models.freezing import train_only
from histnet_mm.tasks.trained import load_model

CONFIGS = dict(
    seg='histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256',
    det='histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400',
)
IMAGES = 48


def _start(task: str, stock: bool) -> None:
    warnings.simplefilter('ignore')
    MMLogger.get_instance('quiet', log_level='ERROR')
    init_default_scope(f'mm{task}')
    set_random_seed(0)
    if not stock:
        reuse_freed_memory()


def train_step(task: str, weights: str, stock: Path | None, base: bool, options: dict) -> Work:
    """Both sides get the same optimiser and batch. The stock timm wrapper cannot freeze layers,
    so the benchmark freezes the same ones for it."""
    _start(task, bool(stock))
    cfg = load_config(CONFIGS[task], options)
    model = ours = load_model(cfg, weights)
    if base:
        train_only(model, 'base')
    if stock:
        model = load_model(Config.fromfile(stock / 'base.py'), stock / 'base.pth')
    model.train()
    if stock:
        for name, module in ours.train().backbone.net.named_modules():
            for parameter in module.parameters(recurse=False):
                if not parameter.requires_grad:
                    model.backbone.timm_model.get_submodule(name).requires_grad_(False).eval()
    optimizer = build_optim_wrapper(model, cfg.optim_wrapper)
    set_random_seed(0)
    batch = next(iter(Runner.build_dataloader(cfg.train_dataloader, seed=0)))
    key = 'decode.loss_ce' if task == 'seg' else 'loss_rpn_bbox'
    return lambda: model.train_step(batch, optimizer)[key].item()


def _paths(task: str) -> list[Path]:
    data = Prepared('siftflow' if task == 'seg' else 'voc2007')
    if task == 'seg':
        names = [image for image, _ in data.annotations('val', 'masks')]
    else:
        names = [image['file_name'] for image in data.annotations('val', 'instances')['images']]
    return [data.root / 'images' / name for name in names[:IMAGES]]


def _fresh_output(write: Callable[[Path], Any]) -> Work:
    def work() -> Any:
        with tempfile.TemporaryDirectory() as folder:
            return write(Path(folder))

    return work


def _read_masks(folder: Path, pattern: str) -> np.ndarray:
    return np.stack([np.asarray(Image.open(path)) for path in sorted(folder.glob(pattern))[:4]])


def our_inference(task: str, weights: str, base: bool, options: dict) -> Work:
    _start(task, stock=False)
    inferencer, paths = load_inferencer(CONFIGS[task], weights, options=options), _paths(task)
    if base:
        train_only(inferencer.model, 'base')
    if task == 'det':
        return lambda: np.array([found.scores[0] for found in inferencer(paths)])

    def write(folder: Path) -> np.ndarray:
        infer_files(inferencer, paths, folder, pictures=False)
        return _read_masks(folder, 'masks/*')

    return _fresh_output(write)


def stock_inference(task: str, stock: Path) -> Work:
    _start(task, stock=True)
    files, paths = (str(stock / 'base.py'), str(stock / 'base.pth')), [*map(str, _paths(task))]
    if task == 'det':
        from mmdet.apis import DetInferencer

        detector = DetInferencer(*files, show_progress=False)
        return lambda: np.array([found['scores'][0] for found in detector(paths)['predictions']])
    from mmseg.apis import MMSegInferencer

    segmentor = MMSegInferencer(*files)
    segmentor.show_progress, segmentor.visualizer = False, None  # masks only, as for ours
    segmentor.visualize = lambda *_, **__: None

    def write(folder: Path) -> np.ndarray:
        segmentor(paths, out_dir=str(folder))
        return _read_masks(folder, 'pred/*')

    return _fresh_output(write)


def _same_loss(*losses: float) -> None:
    np.testing.assert_allclose(losses, losses[0], rtol=0.15)  # dropout and sampling differ


def _same_output(_: np.ndarray, base: np.ndarray, stock: np.ndarray) -> None:
    assert np.mean(np.abs(base.astype(float) - stock) < 0.05) > 0.9, 'the answers differ'


def models(task: str, weights: str) -> None:
    # The segmentor trains all of its layers, as the stock one does by default.
    options = {'model.backbone.frozen_layers': 0} if task == 'seg' else {}
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        stock = export(CONFIGS[task], weights, folder, base_only=True)
        step = partial(train_step, task, weights)
        rivals = {
            'ours': partial(step, None, False, options),
            'fp32': partial(step, None, False, options | {'model.precision': 'fp32'}),
            'our base': partial(step, None, True, options),
            'stock': partial(step, stock, False, options),
        }
        pairs = ('ours', 'stock'), ('fp32', 'stock'), ('ours', 'our base')
        report(f'{task} training step', race_processes(rivals, _same_loss, rounds=9), *pairs)
        rivals = {
            'ours': partial(our_inference, task, weights, False, {}),
            'our base': partial(our_inference, task, weights, True, {}),
            'stock': partial(stock_inference, task, stock),
        }
        report(f'{task} inference, {IMAGES} files', race_processes(rivals, _same_output))
