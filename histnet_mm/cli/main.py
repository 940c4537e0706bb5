"""The ``histnet-mm`` command."""

import argparse
import importlib
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from histnet_mm import __version__
from histnet_mm.errors import InputError
from histnet_mm.paths import find_config

MODEL_HELP = 'a config file, or the name of a shipped config'
WEIGHTS_HELP = 'a file, a URL, a zoo name, or hf://USER/REPO[/FILE]'


def _void(text: str) -> int | tuple[int, ...]:
    try:
        numbers = tuple(int(part) for part in text.split(','))
    except ValueError:
        numbers = ()
    if len(numbers) not in (1, 3):
        raise argparse.ArgumentTypeError(f'{text!r} is neither a value nor R,G,B')
    return numbers if len(numbers) == 3 else numbers[0]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog='histnet-mm', description='HistNet segmentation and detection, and image captioning.'
    )
    parser.add_argument('--version', action='version', version=__version__)
    commands = parser.add_subparsers(required=True, metavar='COMMAND')

    def command(name: str, function: str, summary: str, config: bool = False) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(function=function)
        if config:
            sub.add_argument('config', help=MODEL_HELP)
            sub.add_argument(
                '--cfg-options',
                dest='options',
                nargs='+',
                action='extend',
                metavar='KEY=VALUE',
                help='override keys of the config, as in model.precision=fp32',
            )
        return sub

    command('setup', 'mmcv_build.setup_mmcv', 'Build and install mmcv, unless it works already.')

    sub = command('demo', 'demo.demo', 'Train and test on generated scenes.')
    sub.add_argument('task', nargs='?', default='seg', choices=['seg', 'det', 'caption'])
    sub.add_argument('--work-dir', help='default: a new folder under work_dirs/')

    sub = command('prepare', 'own_data.prepare_and_report', 'Check and convert a data set.')
    kinds = ['folder', 'siftflow', 'stanford', 'voc2007', 'voc2012', 'coco', 'flickr8k']
    sub.add_argument('kind', choices=kinds, help="'folder' is your own data")
    sub.add_argument('sources', nargs='+', metavar='ARCHIVE_OR_FOLDER')
    sub.add_argument('--name', help='the folder to make under data/ or $HISTNET_DATA')
    sub.add_argument('--void', type=_void, help='the value or R,G,B of unlabelled mask pixels')
    sub.add_argument(
        '--exif',
        choices=['upright', 'stored'],
        help='which way up EXIF-rotated photos were annotated, if their sizes cannot tell',
    )

    train = command('train', 'runs.train', 'Train every phase of a config.', config=True)
    train.add_argument(
        '--resume',
        nargs='?',
        const=True,
        default=False,
        metavar='SAVE',
        help="continue from the work directory's last save, or from the one given",
    )
    train.add_argument('--amp', action='store_true', help='mixed precision; bf16 on a CPU')
    train.add_argument('--auto-scale-lr', action='store_true', help='scale the rate to the batch')

    test = command('test', 'runs.test', 'Score a checkpoint on the test split.', config=True)
    test.add_argument('checkpoint', help=WEIGHTS_HELP)
    test.add_argument('--out', help='keep predictions: a folder (seg), .pkl (det), .json (caption)')
    test.add_argument('--tta', action='store_true', help='test-time augmentation')
    test.add_argument('--show', action='store_true', help='show each prediction in a window')
    test.add_argument('--show-dir', help='save a picture of each prediction here')
    test.add_argument('--wait-time', type=float, default=2, help='seconds for each window')

    for sub in (train, test):
        sub.add_argument('--work-dir', help='default: work_dirs/CONFIG')
        sub.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
        sub.add_argument('--local_rank', '--local-rank', type=int, help=argparse.SUPPRESS)

    sub = command('compare', 'compare.compare', 'Give a gain over a control, with its interval.')
    sub.add_argument(
        'files',
        nargs='+',
        metavar='MODEL CONTROL',
        help='a pair for each seed: .npy from test_evaluator.areas_file, or .pkl from test --out',
    )
    sub.add_argument('--data', default='voc2007', help='the prepared data set of .pkl files')
    sub.add_argument('--resamples', type=int, default=1000)

    infer = command('infer', 'infer.infer', 'Run a model on images.', config=True)
    infer.add_argument('paths', nargs='+', metavar='PATH', help='image files and folders')
    infer.add_argument('--out', help='a new or empty folder; default: a new one under work_dirs/')
    infer.add_argument('--no-pictures', dest='pictures', action='store_false', help='results only')

    explain = command('explain', 'explain.explain', 'Draw what a model sees.', config=True)
    explain.add_argument('image')
    explain.add_argument('--out', help='the picture to write; default: IMAGE-explained.png, here')

    for sub in (infer, explain):
        sub.add_argument('--weights', help=f"{WEIGHTS_HELP}; default: the zoo's for this config")
        sub.add_argument('--device', help='default: the GPU if there is one')

    sub = command('publish', 'publish.publish', 'Strip training state and name a file by its hash.')
    sub.add_argument('checkpoint')
    sub.add_argument('out', help='NAME.pth, which becomes NAME-HASH.pth')
    sub.add_argument('--half', action='store_true', help='store weights in fp16')

    sub = command('export', 'export.export', 'Write a model for use elsewhere.', config=True)
    sub.add_argument('checkpoint', help=WEIGHTS_HELP)
    sub.add_argument('out', help='a new or empty folder')
    kind = sub.add_mutually_exclusive_group(required=True)
    kind.add_argument('--base-only', action='store_true', help='stage 1, for the stock host')
    kind.add_argument('--onnx', action='store_true', help='a segmentor, for any image size')
    return parser


def _parse_options(pairs: list[str]) -> dict[str, Any]:
    """Read values as the hosts' scripts do."""
    from mmengine.config import DictAction

    if malformed := [pair for pair in pairs if '=' not in pair]:
        raise InputError(f'--cfg-options takes KEY=VALUE, got {malformed[0]!r}.')
    parsed = argparse.Namespace()
    DictAction([], 'options')(argparse.ArgumentParser(), parsed, pairs)
    return parsed.options


def main(argv: Sequence[str] | None = None) -> None:
    arguments = vars(build_parser().parse_args(argv))
    module, function = arguments.pop('function').split('.')
    arguments.pop('local_rank', None)  # torchrun also sets LOCAL_RANK, which mmengine reads
    warnings.filterwarnings('ignore', '``build_loss``')  # mmseg warns about its own call
    try:
        if 'config' in arguments:
            arguments['config'] = find_config(arguments['config'])  # before any slow import
        if arguments.get('options'):
            arguments['options'] = _parse_options(arguments['options'])
        result = getattr(importlib.import_module(f'histnet_mm.apis.{module}'), function)(
            **arguments
        )
    except InputError as error:
        sys.exit(f'histnet-mm: {error}')
    except KeyboardInterrupt:
        sys.exit(130)
    if isinstance(result, Path):
        print(f'Wrote {result}')
