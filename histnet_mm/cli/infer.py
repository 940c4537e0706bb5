"""``histnet-mm infer``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli import flags
from histnet_mm.cli.allocator import reuse_freed_memory

SUMMARY = 'Run a model on images.'


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_config(parser, or_run=True)
    parser.add_argument('paths', nargs='+', metavar='PATH', help='image files and folders')
    parser.add_argument('--out', help='a new or empty folder; default: a new one under work_dirs/')
    parser.add_argument('--no-pictures', dest='pictures', action='store_false', help='results only')
    flags.add_trained_model(parser)


def run(arguments: Namespace) -> None:
    config, options = flags.read_config(arguments)
    from histnet_mm.apis.infer import infer

    reuse_freed_memory()
    folder = infer(
        config,
        arguments.paths,
        arguments.out,
        pictures=arguments.pictures,
        weights=arguments.weights,
        device=arguments.device,
        options=options,
    )
    print(f'Wrote {folder}')
