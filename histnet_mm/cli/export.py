"""``histnet-mm export``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli import flags

SUMMARY = 'Write a model for use elsewhere.'


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_config(parser, or_run=True)
    # After a run's folder, the second argument may be OUT. export() tells which it is.
    parser.add_argument('checkpoint', metavar='[CHECKPOINT]', help=flags.WEIGHTS_HELP)
    flags.add_optional(parser, 'out', 'OUT', 'a new or empty folder')
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument('--base-only', action='store_true', help='stage 1, for the stock host')
    kind.add_argument('--onnx', action='store_true', help='a segmentor, for any image size')


def run(arguments: Namespace) -> None:
    config, options = flags.read_config(arguments)
    from histnet_mm.apis.export import export

    folder = export(
        config, arguments.checkpoint, arguments.out, arguments.base_only, arguments.onnx, options
    )
    print(f'Wrote {folder}')
