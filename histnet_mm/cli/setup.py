"""``histnet-mm setup``."""

from argparse import ArgumentParser, Namespace

SUMMARY = "Compile mmcv's ops, for the few models that ask for it."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        '--device', choices=['cpu', 'cuda'], help='default: cuda if a GPU is visible'
    )


def run(arguments: Namespace) -> None:
    from histnet_mm.mmcv_ops.build import setup_mmcv

    setup_mmcv(arguments.device)
