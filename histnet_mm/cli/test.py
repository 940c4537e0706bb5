"""``histnet-mm test``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from histnet_mm.cli import flags
from histnet_mm.cli.allocator import reuse_freed_memory

SUMMARY = 'Score a run or a checkpoint on the test split.'


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_config(parser, or_run=True)
    flags.add_optional(parser, 'checkpoint', '[CHECKPOINT]', flags.WEIGHTS_HELP)
    parser.add_argument(
        '--out', help='keep predictions: a folder (seg), .pkl (det), .json (caption)'
    )
    parser.add_argument(
        '--report', metavar='FOLDER', help='write scores.json and report.html here; it may be RUN'
    )
    parser.add_argument('--tta', action='store_true', help='test-time augmentation')
    parser.add_argument('--show', action='store_true', help='show each prediction in a window')
    parser.add_argument('--show-dir', help='save a picture of each prediction here')
    parser.add_argument('--wait-time', type=float, default=2, help='seconds for each window')
    flags.add_run(parser)


def run(arguments: Namespace) -> None:
    config, options = flags.read_config(arguments)
    from mmengine.dist import is_main_process

    from histnet_mm.apis.runs import test

    reuse_freed_memory()
    test(
        config,
        arguments.checkpoint,
        arguments.work_dir,
        options,
        out=arguments.out,
        tta=arguments.tta,
        show=arguments.show,
        show_dir=arguments.show_dir,
        wait_time=arguments.wait_time,
        launcher=arguments.launcher,
        report=arguments.report,
    )
    if arguments.report and is_main_process():
        print(f'Wrote {Path(arguments.report, "report.html")}')
