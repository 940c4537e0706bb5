"""``histnet-mm explain``."""

from argparse import ArgumentParser, Namespace

from histnet_mm.cli import flags

SUMMARY = 'Draw what a model sees.'


def add_arguments(parser: ArgumentParser) -> None:
    flags.add_config(parser, or_run=True)
    parser.add_argument('image')
    parser.add_argument('--out', help='the picture to write; default: IMAGE-explained.png, here')
    flags.add_trained_model(parser)


def run(arguments: Namespace) -> None:
    config, options = flags.read_config(arguments)
    from histnet_mm.apis.explain import explain

    picture = explain(
        config,
        arguments.image,
        arguments.out,
        weights=arguments.weights,
        device=arguments.device,
        options=options,
    )
    print(f'Wrote {picture}')
