"""``histnet-mm compare``."""

from argparse import ArgumentParser, Namespace

SUMMARY = 'Give a gain over a control, with its interval.'


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        'files',
        nargs='+',
        metavar='MODEL CONTROL',
        help='a pair for each seed: .npy from test_evaluator.areas_file, or .pkl from test --out',
    )
    parser.add_argument('--data', default='voc2007', help='the prepared data set of .pkl files')
    parser.add_argument('--resamples', type=int, default=1000)


def run(arguments: Namespace) -> None:
    from histnet_mm.apis.compare import gains

    for name, gain in gains(arguments.files, arguments.data, arguments.resamples).items():
        difference = f'{gain.model - gain.control:+.2f} [{gain.low:+.2f}, {gain.high:+.2f}]'
        print(f'{name}: {gain.model:.2f} against {gain.control:.2f}, {difference}')
