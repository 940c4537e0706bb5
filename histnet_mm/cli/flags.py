"""The flags that several commands share."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import Any

from histnet_mm.errors import InputError
from histnet_mm.paths import find_config
from histnet_mm.tasks.run_folder import is_run

WEIGHTS_HELP = 'a file, a run, a URL, a zoo name, or hf://USER/REPO[@REVISION][/FILE]'


def add_config(parser: ArgumentParser, or_run: bool = False) -> None:
    """Add the config and its overrides. With ``or_run``, a run's folder may stand for it."""
    meaning = 'a config file, or the name of a shipped config'
    if or_run:
        parser.add_argument('config', metavar='RUN|CONFIG', help=f"a run's folder, {meaning}")
    else:
        parser.add_argument('config', help=meaning)
    parser.set_defaults(takes_a_run=or_run)
    parser.add_argument(
        '--cfg-options',
        nargs='+',
        action='extend',
        default=[],
        metavar='KEY=VALUE',
        help='override keys of the config, as in model.precision=fp32',
    )


def read_config(arguments: Namespace) -> tuple[str, dict[str, Any]]:
    """Return the config's file or run, and the overrides as the hosts' scripts would read them."""
    path, pairs = arguments.config, arguments.cfg_options
    if not (arguments.takes_a_run and is_run(path)):
        path = find_config(path)
    if malformed := [pair for pair in pairs if '=' not in pair]:
        raise InputError(f'--cfg-options takes KEY=VALUE, got {malformed[0]!r}.')
    from mmengine.config import DictAction

    parsed = Namespace()
    DictAction([], 'options')(ArgumentParser(), parsed, pairs)
    return path, parsed.options


def add_optional(parser: ArgumentParser, name: str, metavar: str, meaning: str) -> None:
    """Add a last positional argument. With ``nargs='?'``, no flag could come before it."""
    parser.add_argument(name, metavar=metavar, help=meaning).required = False


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument('--work-dir', help='default: work_dirs/CONFIG')
    parser.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
    # Older launchers pass this. They also set LOCAL_RANK, which is what mmengine reads.
    parser.add_argument('--local_rank', '--local-rank', type=int, help=SUPPRESS)


def add_trained_model(parser: ArgumentParser) -> None:
    parser.add_argument('--weights', help=f"{WEIGHTS_HELP}; default: the run's or the zoo's")
    parser.add_argument('--device', help='default: the GPU if there is one')
