"""``histnet-mm demo``: train and test on generated scenes, through the real runner."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from histnet_mm.data.scenes import write_scenes
from histnet_mm.files import fresh_folder
from histnet_mm.mmcv_ops.build import mmcv_installed, setup_mmcv

LOADERS = ('train_dataloader', 'val_dataloader', 'test_dataloader')
CONFIGS = dict(
    seg=('histnet-fcn_tiny_scenes', 'fcn_tiny_scenes'),
    det=('histnet-faster-rcnn_tiny_scenes', 'faster-rcnn_tiny_scenes'),
)


def demo(task: str = 'seg', work_dir: str | Path | None = None) -> Path:
    """Print the scores, and return the path of a picture."""
    if task != 'caption' and not mmcv_installed():
        print('mmcv is missing, so running `histnet-mm setup` first.')
        setup_mmcv()
    folder = fresh_folder(work_dir, f'work_dirs/demo-{task}').absolute()
    write_scenes(folder / 'scenes')
    # The hosts print each file that they load and warn about their own defaults.
    with warnings.catch_warnings(action='ignore'), redirect_stdout(io.StringIO()):
        scores = _run_captioner(folder) if task == 'caption' else _run_pair(task, folder)
    for name, figures in scores.items():
        print(f'{name:10}', '  '.join(f'{key} {value:5.3g}' for key, value in figures.items()))
    return folder / 'demo.png'


def _options(folder: Path) -> dict[str, Any]:
    return {f'{loader}.dataset.name': str(folder / 'scenes') for loader in LOADERS}


def _run_pair(task: str, folder: Path) -> dict[str, dict[str, float]]:
    """Train HistNet, then let its base go on alone for as many steps."""
    from histnet_mm.apis import demo_pictures, runs
    from histnet_mm.apis.inferencers import load_inferencer

    scores, models = {}, {}
    start: dict[str, str] = {}
    for name, config in zip(('HistNet', 'base alone'), CONFIGS[task], strict=True):
        print(f'Training {name} ...', file=sys.stderr)
        work_dir = folder / name.split()[0].lower()
        weights = runs.train(config, work_dir, _options(folder) | start)
        start = dict(load_from=str(work_dir / 'base' / 'final.pth'))
        tested = runs.test(config, weights, work_dir, _options(folder))
        if task == 'seg':
            scores[name] = {key: tested[key] for key in ('aAcc', 'mAcc', 'mIoU')}
        else:
            scores[name] = dict(mAP=100 * tested['pascal_voc/mAP'])
        models[name] = load_inferencer(config, weights)
    demo_pictures.compare(models['base alone'], models['HistNet'], folder)
    return scores


def _run_captioner(folder: Path) -> dict[str, dict[str, float]]:
    from histnet_mm.apis import demo_pictures, runs
    from histnet_mm.apis.inferencers import load_inferencer

    print('Training ML-Net, MA-Net and the LSTM ...', file=sys.stderr)
    options, config = _options(folder), 'captioner_tiny_scenes'
    options |= {f'convnets.{name}.options': _options(folder) for name in ('ml', 'ma')}
    weights = runs.train(config, folder / 'captioner', options)
    scores = runs.test(config, weights, folder / 'captioner', options)
    demo_pictures.captions(load_inferencer(config, weights), folder)
    return dict(captioner={key: scores[key] for key in ('BLEU-4', 'ROUGE-L', 'CIDEr')})
