"""``histnet-mm compare``."""

from argparse import ArgumentParser, Namespace

SUMMARY = 'Give a gain over a control, with its interval.'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        'files',
        nargs='+',
        metavar='MODEL CONTROL',
        help='a pair for each seed: folders from test --report, such as two runs; .npy files from '
        'test_evaluator.areas_file; or .pkl files from test --out',
    )
    parser.add_argument('--data', default='voc2007', help='the prepared data set of .pkl files')
    parser.add_argument('--resamples', type=int, default=1000)
    parser.add_argument('--report', metavar='FOLDER', help='add the gain to the report in FOLDER')


def run(arguments: Namespace) -> None:
    from histnet_mm.apis.compare import gains
    from histnet_mm.apis.report import add_gains

    found = gains(arguments.files, arguments.data, arguments.resamples)
    for name, gain in found.items():
        print(f'{name}: {gain}')
    if arguments.report:
        add_gains(arguments.report, found)
