"""``histnet-mm demo``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli.allocator import reuse_freed_memory

SUMMARY = 'Train and test on generated scenes.'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('task', nargs='?', default='seg', choices=['seg', 'det', 'caption'])
    parser.add_argument('--work-dir', help='default: a new folder under work_dirs/')


def run(arguments: Namespace) -> None:
    from histnet_mm.apis.demo import demo

    reuse_freed_memory()
    print(f'Wrote {demo(arguments.task, arguments.work_dir)}')
