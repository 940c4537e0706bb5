"""Time histnet_mm beside its rivals, and print the Markdown table of docs/speed.md."""

import argparse
import subprocess
import sys

import torch
from harness import Timing, seconds_per_call

GROUPS = ['histogram', 'loss', 'scale', 'seg', 'det', 'captioning', 'startup']


def startup() -> None:
    command = [sys.executable, '-c', 'from histnet_mm.cli.main import main; main()']
    for arguments in (['--help'], ['train', 'no-such-config']):
        times = [
            seconds_per_call(lambda a=arguments: subprocess.run(command + a, capture_output=True))
            for _ in range(9)
        ]
        print(
            f'| `histnet-mm {" ".join(arguments)}` | {str(Timing(times, 0)).split(",")[0]} | | | |'
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('groups', nargs='*', metavar='GROUP', help=f'any of {GROUPS}; default: all')
    parser.add_argument('--device', default='cuda' if torch.cuda.is_available() else 'cpu')
    parser.add_argument(
        '--reuse-memory', action='store_true', help="time ops under the command's allocator setting"
    )
    parser.add_argument(
        '--seg-weights',
        default='work_dirs/histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256/final.pth',
        help='the trained ResNet-18 HistNet (default: %(default)s)',
    )
    parser.add_argument('--det-weights', help="default: the zoo's")
    parser.add_argument('--caption-weights', help="default: the zoo's")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f'no such group: {", ".join(unknown)}')
    if arguments.reuse_memory:
        from histnet_mm.cli.allocator import reuse_freed_memory

        reuse_freed_memory()

    print('| work | ours | rival | its time | speed-up |\n|---|---|---|---|---|')
    for group in arguments.groups or GROUPS:
        if group in ('histogram', 'loss', 'scale'):
            import bench_ops

            getattr(bench_ops, group)(arguments.device)
        elif group in ('seg', 'det'):
            from bench_models import CONFIGS, models

            models(group, getattr(arguments, f'{group}_weights') or CONFIGS[group])
        elif group == 'captioning':
            from bench_captioning import captioning

            captioning(arguments.caption_weights)
        else:
            startup()


if __name__ == '__main__':
    main()
