"""``histnet-mm fit`` beside a plain training loop, for equal minutes and from the same weights.

    pip install segmentation_models_pytorch
    python tools/benchmarks/bench_fit.py PREPARED_DATA --minutes 8

The rivals are smp's FPN for masks and torchvision's Faster R-CNN for boxes. Each side gets the
machine to itself, is scored on the test split by the same measure, and excludes its start-up.
"""

import argparse
import json
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from rival_loops import BoxRival, MaskRival

from histnet_mm.apis import fit
from histnet_mm.cli.allocator import reuse_freed_memory
from histnet_mm.data.prepared import Prepared
from histnet_mm.recipes.backbones import BACKBONES
from histnet_mm.recipes.boxes import SCALES
from histnet_mm.recipes.configs import only_task

RIVALS = dict(seg=(MaskRival, 'mIoU', 1 / 3), det=(BoxRival, 'mAP50', 1 / 2))
"""Each task's rival, its score, and the share of its time in which we aim to match it."""


def our_score(data: Prepared, task: str, size: str, minutes: float) -> float:
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(StringIO()):
        folder = fit(data.root, Path(scratch, 'run'), minutes, size=size, task=task)
        return json.loads((folder / 'scores.json').read_bytes())[RIVALS[task][1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition('\n')[0])
    parser.add_argument('data', help='a prepared data set')
    parser.add_argument('--minutes', type=float, default=8)
    parser.add_argument('--size', choices=BACKBONES, default='small')
    parser.add_argument('--task', choices=RIVALS)
    arguments = parser.parse_args()
    reuse_freed_memory()  # for both sides
    data, minutes = Prepared(arguments.data), arguments.minutes
    task = only_task(data, arguments.task)
    rival_class, score, share = RIVALS[task]
    backbone = BACKBONES[arguments.size] if task == 'seg' else SCALES[arguments.size].backbone
    rival = rival_class(data, backbone.model_name)
    steps = rival.train(minutes)
    print(
        f'| {data.root.name} | rival, {steps} steps | {minutes:g} | {score} {rival.score():.1f} |',
        flush=True,
    )
    for ours in (minutes, share * minutes):
        result = our_score(data, task, arguments.size, ours)
        print(f'| {data.root.name} | fit | {ours:.3g} | {score} {result:.1f} |', flush=True)


if __name__ == '__main__':
    main()
