"""The histogram and the segmentation loss. The histogram's rows need no OpenMMLab package."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial

import torch
import torch.nn.functional as F
from harness import race, report
from torch import Tensor

from histnet_mm.ops import LearnableHistogram, fused_cross_entropy, learnable_histogram
from histnet_mm.ops.histogram_reference import histogram_reference

HISTOGRAM_SHAPES = [
    (10, 33, 256, 256),
    (2, 150, 128, 128),
    (8, 33, 64, 64),
    (3, 19, 97, 45),
    (8, 33, 16, 16),
    (2, 81, 64, 1),
]
CONVOLUTIONS, COMPILED, COPY = 'convolutions', 'torch.compile', 'read twice, write once'
HISTOGRAM_RIVALS = CONVOLUTIONS, COMPILED, COPY
LOSS_SHAPES = [
    (8, 33, 16, 256),
    (2, 150, 64, 512),
    (3, 19, 49, 193),
]  # N, K, logits' and labels' side


def convolutions(scores: Tensor, centers: Tensor, slopes: Tensor) -> Tensor:
    """The paper's Fig. 4."""
    classes, bins = centers.shape
    select = torch.eye(classes, device=scores.device).repeat_interleave(bins, dim=0)
    distances = F.conv2d(scores, select[..., None, None], -centers.flatten()).abs()
    scale = -slopes.flatten().diag()[..., None, None]
    votes = F.conv2d(distances, scale, torch.ones_like(slopes).flatten()).relu()
    return votes.mean((2, 3)).view(-1, classes, bins)


def histogram_work(function: Callable, shape: tuple[int, ...], device: str) -> Callable:
    torch.manual_seed(0)
    bins = LearnableHistogram(shape[1]).to(device)
    inputs = torch.rand(shape, device=device, requires_grad=True), bins.centers, bins.slopes
    grad = torch.randn(*shape[:2], 6, device=device)

    def work() -> tuple[Tensor, ...]:
        output = function(*inputs)
        return output, *torch.autograd.grad(output, inputs, grad)

    return work


def same(ours: tuple, *rivals: tuple | None) -> None:
    for rival in filter(None, rivals):
        for mine, theirs in zip(ours, rival, strict=True):  # by norm: a vote may sit on a kink
            assert (mine - theirs).norm() <= 1e-2 * theirs.norm(), 'the answers differ'


def memory_floor(scores: Tensor) -> None:
    scores.sum(), scores * 2


def race_histogram(shape: tuple[int, ...], device: str, names: Sequence[str]) -> dict[str, float]:
    """Print a row for each of the named ``HISTOGRAM_RIVALS``, and return our speed-ups."""
    torch.backends.cudnn.allow_tf32 = False  # in TF32 the convolutions give another answer
    rivals = dict(ours=histogram_work(learnable_histogram, shape, device))
    if CONVOLUTIONS in names:
        rivals[CONVOLUTIONS] = histogram_work(convolutions, shape, device)
    if COMPILED in names:
        torch.compiler.reset()
        compiled = torch.compile(histogram_reference, dynamic=False)
        rivals[COMPILED] = histogram_work(compiled, shape, device)
    if COPY in names:
        rivals[COPY] = partial(memory_floor, torch.rand(shape, device=device))
    speedups = report(
        'histogram ' + 'x'.join(map(str, shape)), race(rivals, same, device, rounds=5)
    )
    return dict(zip([*rivals][1:], speedups, strict=True))


def histogram(device: str) -> None:
    over_compiled = []
    for shape in HISTOGRAM_SHAPES:
        names = HISTOGRAM_RIVALS if shape == HISTOGRAM_SHAPES[0] else (CONVOLUTIONS, COMPILED)
        over_compiled.append(race_histogram(shape, device, names)[COMPILED])
    mean = statistics.geometric_mean(over_compiled)
    print(f'| histogram, geometric mean | | torch.compile | | {mean:.2f}x |')


def loss_work(ours: bool, shape: tuple[int, ...], device: str) -> Callable:
    torch.manual_seed(0)
    images, classes, small, large = shape
    logits = torch.randn(images, classes, small, small, device=device, requires_grad=True)
    labels = torch.randint(classes, (images, large, large), device=device)
    labels[:, : large // 10] = 255

    def tiled() -> tuple[Tensor, ...]:
        total, correct = fused_cross_entropy(logits, labels)
        pixels = torch.count_nonzero(labels != 255)
        return total / pixels, 100 * correct / pixels, *torch.autograd.grad(total / pixels, logits)

    def stock() -> tuple[Tensor, ...]:
        from mmseg.models.losses import accuracy, cross_entropy

        full = F.interpolate(logits, (large, large), mode='bilinear')
        mean = cross_entropy(full, labels, ignore_index=255, avg_non_ignore=True)
        return mean, accuracy(full, labels, ignore_index=255), *torch.autograd.grad(mean, logits)

    return tiled if ours else stock


def race_loss(shape: tuple[int, ...], device: str) -> float:
    """Print a row, and return our speed-up over mmseg."""
    rivals = dict(ours=loss_work(True, shape, device), mmseg=loss_work(False, shape, device))
    name = 'loss, {} images, {} classes, {} to {} px'.format(*shape)
    return report(name, race(rivals, same, device, rounds=5))[0]


def loss(device: str) -> None:
    for shape in LOSS_SHAPES:
        race_loss(shape, device)


def scale(device: str) -> None:
    """Ten times the job should cost ten times as much: a speed-up of 10 or less is linear.

    The histogram's small job is already too large for the caches.
    """
    jobs = dict(
        histogram=(partial(histogram_work, learnable_histogram), (8, 33, 192, 192), (607, 607)),
        loss=(partial(loss_work, True), LOSS_SHAPES[0], (51, 810)),
    )
    for name, (make, (images, classes, *sides), larger) in jobs.items():
        shapes = {
            'ours': (images, classes, *sides),
            '10x images': (10 * images, classes, *sides),
            '10x classes': (images, 10 * classes, *sides),
            '10x pixels': (images, classes, *larger),
        }
        rivals = {label: make(shape, device) for label, shape in shapes.items()}
        report(f'{name}, growth', race(rivals, lambda *_: None, device))
