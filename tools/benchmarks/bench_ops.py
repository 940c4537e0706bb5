"""The histogram and the segmentation loss. The histogram's rows need no OpenMMLab package."""

import statistics
from collections.abc import Callable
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


def histogram(device: str) -> None:
    torch.backends.cudnn.allow_tf32 = False
    over_compiled = []
    for shape in HISTOGRAM_SHAPES:
        torch.compiler.reset()
        functions = {
            'ours': learnable_histogram,
            'convolutions': convolutions,
            'torch.compile': torch.compile(histogram_reference, dynamic=False),
        }
        rivals = {name: histogram_work(f, shape, device) for name, f in functions.items()}
        if shape == HISTOGRAM_SHAPES[0]:
            rivals['read twice, write once'] = partial(
                memory_floor, torch.rand(shape, device=device)
            )
        name = 'histogram ' + 'x'.join(map(str, shape))
        over_compiled.append(report(name, race(rivals, same, device, rounds=5))[1])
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


def loss(device: str) -> None:
    for shape in LOSS_SHAPES:
        rivals = dict(ours=loss_work(True, shape, device), mmseg=loss_work(False, shape, device))
        name = 'loss, {} images, {} classes, {} to {} px'.format(*shape)
        report(name, race(rivals, same, device, rounds=5))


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
