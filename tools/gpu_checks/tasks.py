"""Train a task's demo config, interrupt it, resume it, score it, and infer with it."""

from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from histnet_mm.apis import load_inferencer, test, train
from histnet_mm.data.scenes import draw_scene
from histnet_mm.tasks.table import task_named

# A CPU reaches 99, 99 and 5.
LEAST_SCORES = dict(seg=('mIoU', 80), det=('mAP', 70), caption=('CIDEr', 3))


class Interruption(Exception):
    pass


@HOOKS.register_module(force=True)
class InterruptOnceHook(Hook):
    """Note the number of each step, and stop the process's first run before step ``stop``."""

    steps: ClassVar[list[int]] = []

    def __init__(self, stop: int) -> None:
        self.stop = stop

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        self.steps.append(runner.iter)
        if len(self.steps) == self.stop + 1:
            raise Interruption


def check(task_name: str, amp: bool, device: str, scenes: Path, small: bool) -> str:
    task, saved = task_named(task_name), 2 if small else 50
    config = next(iter(task.demo_configs.values()))
    work_dir = scenes.with_name(f'run-{task_name}-amp' if amp else f'run-{task_name}')
    data = task.data_options(str(scenes))
    options = data | (_few_steps(task_name) if small else {})
    options['default_hooks.checkpoint.interval'] = saved
    options['default_hooks.interrupt'] = dict(type='InterruptOnceHook', stop=saved + 1)

    with suppress(Interruption):
        train(config, work_dir, options, amp=amp)
    weights = train(config, work_dir, options, resume=True, amp=amp)
    around_the_stop = InterruptOnceHook.steps[saved : saved + 3]
    assert around_the_stop == [saved, saved + 1, saved], f'it took the steps {around_the_stop}'

    findings = [f'resumed at step {saved}']
    name, least = LEAST_SCORES[task_name]
    scores = test(config, weights, work_dir, data)
    if not small:  # a few steps teach nothing
        score = task.headline(scores)[name]
        assert score >= least, f'{name} is {score:.3g}, and should be over {least}'
        findings.append(f'{name} {score:.3g}')

    random = np.random.default_rng(1)
    images = [draw_scene(random)[0] for _ in range(2 if small else 16)]
    results = [load_inferencer(config, weights, place)(images) for place in (device, 'cpu')]
    alike = sum(_are_alike(task_name, *pair) for pair in zip(*results, strict=True))
    findings.append(f'{alike} of {len(images)} images inferred as on the CPU')
    assert small or alike >= len(images) / 2, findings[-1]  # rounding can tip a choice of words
    return ', '.join(findings)


def _few_steps(task_name: str) -> dict[str, Any]:
    if task_name != 'caption':
        return {f'phases.{i}.train_cfg.max_iters': steps for i, steps in enumerate((4, 1, 1))}
    convnets = {f'convnets.{name}.options.train_cfg.max_iters': 1 for name in ('ml', 'ma')}
    return convnets | {'train_cfg.max_iters': 4}


def _are_alike(task_name: str, one: Any, other: Any) -> bool:
    """Allow for rounding: one device may run in bf16 and the other in fp32."""
    if task_name == 'seg':
        return np.mean(one == other) > 0.95
    if task_name == 'caption':
        return one == other
    if not (len(one.boxes) and len(other.boxes)):
        return len(one.boxes) == len(other.boxes)
    is_near = np.abs(other.boxes - one.boxes[0]).max(1) < 3
    return bool(np.any(is_near & (other.labels == one.labels[0])))
