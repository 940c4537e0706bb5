"""``histnet-mm prepare``."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace

SUMMARY = 'Check and convert a data set.'


def _void(text: str) -> int | tuple[int, ...]:
    try:
        numbers = tuple(int(part) for part in text.split(','))
    except ValueError:
        numbers = ()
    if len(numbers) not in (1, 3):
        raise ArgumentTypeError(f'{text!r} is neither a value nor R,G,B')
    return numbers if len(numbers) == 3 else numbers[0]


def add_arguments(parser: ArgumentParser) -> None:
    kinds = ['folder', 'siftflow', 'stanford', 'voc2007', 'voc2012', 'coco', 'flickr8k']
    parser.add_argument('kind', choices=kinds, help="'folder' is your own data")
    parser.add_argument('sources', nargs='+', metavar='ARCHIVE_OR_FOLDER')
    parser.add_argument('--name', help='the folder to make under data/ or $HISTNET_DATA')
    parser.add_argument('--void', type=_void, help='the value or R,G,B of unlabelled mask pixels')
    parser.add_argument(
        '--exif',
        choices=['upright', 'stored'],
        help='which way up EXIF-rotated photos were annotated, if their sizes cannot tell',
    )


def run(arguments: Namespace) -> None:
    from histnet_mm.data.prepare import prepare
    from histnet_mm.data.starter_configs import write_starter_configs

    root, counts = prepare(
        arguments.kind, arguments.sources, arguments.name, arguments.void, arguments.exif
    )
    for split, count in counts.items():
        print(f'{split}: {count} images')
    for config in write_starter_configs(root) if arguments.kind == 'folder' else ():
        print(f'Train with: histnet-mm train {shlex.quote(str(config))}')
    print(f'Wrote {root}')
