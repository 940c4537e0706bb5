"""``histnet-mm fit``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli import prepare
from histnet_mm.cli.allocator import reuse_freed_memory
from histnet_mm.errors import InputError

SUMMARY = 'Train and test a model on your labelled images, in the minutes that you have.'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        'sources', nargs='*', metavar='SOURCE', help='folders or archives, or a prepared data set'
    )
    length = parser.add_mutually_exclusive_group()
    length.add_argument('--minutes', type=float, help='the wall time of training')
    length.add_argument('--steps', type=int, help='a repeatable length instead')
    sizes = ['small', 'medium', 'large']
    parser.add_argument('--size', choices=sizes, help='default: what suits this machine and length')
    parser.add_argument(
        '--task', choices=['seg', 'det', 'caption'], help='if the data has labels for several'
    )
    parser.add_argument(
        '--control', action='store_true', help="measure HistNet's gain over the base alone"
    )
    parser.add_argument('--work-dir', help='default: a new folder under work_dirs/')
    parser.add_argument('--resume', action='store_true', help='continue the run in --work-dir')
    prepare.add_reading_arguments(parser)


def run(arguments: Namespace) -> None:
    choices = {name: getattr(arguments, name) for name in ('minutes', 'steps', 'size', 'task')}
    options = choices | prepare.reading_options(arguments)
    if arguments.resume and (arguments.sources or any(options.values()) or not arguments.work_dir):
        raise InputError(
            "--resume follows the run's own config.py. Give only --work-dir, and --control if you "
            'want one.'
        )
    if not (arguments.resume or arguments.sources):
        raise InputError('Give the folders or archives of your labelled images.')
    from histnet_mm.apis.fitting import fit, resume_fit

    reuse_freed_memory()
    if arguments.resume:
        resume_fit(arguments.work_dir, arguments.control)
    else:
        fit(arguments.sources, arguments.work_dir, control=arguments.control, **options)
