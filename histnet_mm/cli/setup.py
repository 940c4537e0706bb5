"""``histnet-mm setup``."""

from argparse import ArgumentParser, Namespace

SUMMARY = 'Build and install mmcv, unless it works already.'


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(arguments: Namespace) -> None:
    from histnet_mm.mmcv_ops.build import setup_mmcv

    setup_mmcv()
