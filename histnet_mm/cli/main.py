"""The ``histnet-mm`` command."""

import argparse
import logging
import sys
import warnings
from collections.abc import Sequence
from typing import Protocol

from histnet_mm import __version__
from histnet_mm.cli import (
    compare,
    demo,
    explain,
    export,
    fit,
    infer,
    prepare,
    publish,
    setup,
    test,
    train,
)
from histnet_mm.errors import InputError, plain_failures
from histnet_mm.mmcv_ops.opencv import explained_opencv_failure


class Command(Protocol):
    SUMMARY: str

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> None: ...


COMMANDS: dict[str, Command] = {
    'setup': setup,
    'demo': demo,
    'fit': fit,
    'prepare': prepare,
    'train': train,
    'test': test,
    'compare': compare,
    'infer': infer,
    'explain': explain,
    'publish': publish,
    'export': export,
}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog='histnet-mm', description='HistNet segmentation and detection, and image captioning.'
    )
    parser.add_argument('--version', action='version', version=__version__)
    commands = parser.add_subparsers(required=True, metavar='COMMAND', dest='command')
    for name, command in COMMANDS.items():
        summary = command.SUMMARY
        command.add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    warnings.filterwarnings('ignore', '``build_loss``')  # mmseg warns about its own call
    logging.raiseExceptions = False  # on a full disk, every log line would print a traceback
    try:
        with plain_failures(), explained_opencv_failure():
            COMMANDS[arguments.command].run(arguments)
    except InputError as error:
        sys.exit(f'histnet-mm: {error}')
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the output was piped to a program that has had enough
        sys.stdout = None
        sys.exit(141)
