"""The speed table of the ops, and its goals."""

import io
from contextlib import redirect_stdout

import torch
from bench_ops import (
    COMPILED,
    CONVOLUTIONS,
    COPY,
    HISTOGRAM_SHAPES,
    LOSS_SHAPES,
    race_histogram,
    race_loss,
)

from histnet_mm.ops.compilers import triton_works

HISTOGRAM_GOALS = {CONVOLUTIONS: 20, COMPILED: 2, COPY: 0.7}
LOSS_GOAL = 2


def table(device: str, small: bool) -> str:
    """Judge the histogram at the paper's size, and the loss at its worst."""
    paper, head = ((2, 5, 16, 16), (2, 5, 4, 4)) if small else HISTOGRAM_SHAPES[:3:2]
    can_compile = device == 'cuda' and triton_works(torch.device(device, 0))
    rivals = [name for name in HISTOGRAM_GOALS if can_compile or name != COMPILED]
    with redirect_stdout(io.StringIO()) as text:
        print('\n\n| work | ours | rival | its time | speed-up |\n|---|---|---|---|---|')
        speedups = race_histogram(paper, device, rivals)
        race_histogram(head, device, rivals)
        # A large GPU ends the paper's size before Python has launched it. This shows the kernel.
        race_histogram((8 * paper[0], *paper[1:]), device, [COPY])
        loss = min(
            race_loss(shape, device) for shape in ([(2, 5, 4, 16)] if small else LOSS_SHAPES)
        )

        print('\n| goal on a GPU | wanted | measured | |\n|---|---|---|---|')
        for rival, goal in HISTOGRAM_GOALS.items():
            print(_verdict(f'histogram against {rival}', goal, speedups.get(rival)))
        print(_verdict('loss against mmseg', LOSS_GOAL, loss))
        if small:
            print('\nAt these small shapes, the figures say nothing about the goals.')
    return text.getvalue()


def _verdict(name: str, goal: float, speedup: float | None) -> str:
    if speedup is None:
        return f'| {name} | {goal}x | | not measured |'
    return f'| {name} | {goal}x | {speedup:.2f}x | {"met" if speedup >= goal else "missed"} |'
