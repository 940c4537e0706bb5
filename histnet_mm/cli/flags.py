"""The flags that several commands share."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.paths import find_config

WEIGHTS_HELP = 'a file, a URL, a zoo name, or hf://USER/REPO[/FILE]'


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument('config', help='a config file, or the name of a shipped config')
    parser.add_argument(
        '--cfg-options',
        nargs='+',
        action='extend',
        default=[],
        metavar='KEY=VALUE',
        help='override keys of the config, as in model.precision=fp32',
    )


def read_config(arguments: Namespace) -> tuple[str, dict[str, Any]]:
    """Return the config's file, and its overrides as the hosts' scripts would read them."""
    path, pairs = find_config(arguments.config), arguments.cfg_options
    if malformed := [pair for pair in pairs if '=' not in pair]:
        raise InputError(f'--cfg-options takes KEY=VALUE, got {malformed[0]!r}.')
    from mmengine.config import DictAction

    parsed = Namespace()
    DictAction([], 'options')(ArgumentParser(), parsed, pairs)
    return path, parsed.options


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument('--work-dir', help='default: work_dirs/CONFIG')
    parser.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
    # Older launchers pass this. They also set LOCAL_RANK, which is what mmengine reads.
    parser.add_argument('--local_rank', '--local-rank', type=int, help=SUPPRESS)


def add_trained_model(parser: ArgumentParser) -> None:
    parser.add_argument('--weights', help=f"{WEIGHTS_HELP}; default: the zoo's for this config")
    parser.add_argument('--device', help='default: the GPU if there is one')
