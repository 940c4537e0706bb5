"""``histnet-mm train``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli import flags
from histnet_mm.cli.allocator import reuse_freed_memory

SUMMARY = 'Train every phase of a config.'


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_config(parser)
    parser.add_argument(
        '--resume',
        nargs='?',
        const=True,
        default=False,
        metavar='SAVE',
        help="continue from the work directory's last save, or from the one given",
    )
    parser.add_argument('--amp', action='store_true', help='mixed precision; bf16 on a CPU')
    parser.add_argument('--auto-scale-lr', action='store_true', help='scale the rate to the batch')
    flags.add_run(parser)


def run(arguments: Namespace) -> None:
    config, options = flags.read_config(arguments)
    from histnet_mm.apis.runs import train

    reuse_freed_memory()
    weights = train(
        config,
        arguments.work_dir,
        options,
        resume=arguments.resume,
        amp=arguments.amp,
        auto_scale_lr=arguments.auto_scale_lr,
        launcher=arguments.launcher,
    )
    print(f'Wrote {weights}')
