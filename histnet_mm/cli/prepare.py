"""``histnet-mm prepare``."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import Any

SUMMARY = 'Check and convert a data set.'


def add_arguments(parser: ArgumentParser) -> None:
    kinds = ['folder', 'siftflow', 'stanford', 'voc2007', 'voc2012', 'coco', 'flickr8k']
    parser.add_argument('kind', choices=kinds, help="'folder' is your own data")
    parser.add_argument('sources', nargs='+', metavar='ARCHIVE_OR_FOLDER')
    parser.add_argument('--name', help='the folder to make under data/ or $HISTNET_DATA')
    add_reading_arguments(parser)


def add_reading_arguments(parser: ArgumentParser) -> None:
    """Add the flags that say how to read a user's data. ``reading_options`` collects them."""
    parser.add_argument(
        '--classes', metavar='FILE', help='a class list that replaces any in the sources'
    )
    parser.add_argument(
        '--void',
        action='append',
        default=[],
        help="unlabelled mask pixels: a value, R,G,B, '#9B9B9B' or a class's name; may be repeated",
    )
    parser.add_argument(
        '--skip-bad', action='store_true', help='leave out bad files and boxes, and record them'
    )
    parser.add_argument(
        '--format',
        action='append',
        default=[],
        help='read only this format, such as masks, yolo, coco, voc or labelme; may be repeated',
    )
    parser.add_argument(
        '--ignore',
        action='append',
        default=[],
        metavar='PATTERN',
        help="files or folders to pass over, such as '*_color.png'; may be repeated",
    )
    parser.add_argument(
        '--hold-out',
        choices=['images', 'folders'],
        help='without a validation split, hold out single images or whole folders',
    )
    parser.add_argument(
        '--exif',
        choices=['upright', 'stored'],
        help='which way up rotated photos were labelled, if their sizes cannot tell',
    )


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """Return keyword arguments for ``histnet_mm.data.prepare.prepare``."""
    names = 'classes', 'void', 'skip_bad', 'ignore', 'hold_out', 'exif'
    return {name: getattr(arguments, name) for name in names} | dict(formats=arguments.format)


def run(arguments: Namespace) -> None:
    from histnet_mm.data.prepare import prepare

    options = reading_options(arguments)
    root, _ = prepare(arguments.kind, arguments.sources, arguments.name, show=print, **options)
    if arguments.kind == 'folder':
        from histnet_mm.models.hardware import suitable_size
        from histnet_mm.recipes.configs import write_starter_configs

        for config in write_starter_configs(root, suitable_size):
            print(f'Train with: histnet-mm train {shlex.quote(str(config))}')
    print(f'Wrote {root}')
