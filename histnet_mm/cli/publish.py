"""``histnet-mm publish``."""

from argparse import ArgumentParser, Namespace

SUMMARY = 'Strip training state and name a file by its hash.'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument('checkpoint', metavar='RUN|CHECKPOINT', help="a run's folder, or a file")
    parser.add_argument('out', help='NAME.pth, which becomes NAME-HASH.pth')
    parser.add_argument('--half', action='store_true', help='store weights in fp16')


def run(arguments: Namespace) -> None:
    from histnet_mm.apis.publish import publish

    print(f'Wrote {publish(arguments.checkpoint, arguments.out, arguments.half)}')
