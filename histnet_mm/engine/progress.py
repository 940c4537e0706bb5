"""One progress bar for a whole run, while everything else that it prints goes to a file."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from tqdm import tqdm

BAR = '{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}'


class _AppendingLog(io.TextIOBase):
    """mmengine's loggers keep the stream that they were made with, so it is never closed."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, text: str) -> int:
        with open(self.path, 'a', encoding='utf-8') as file:
            return file.write(text)


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    log: Any = _AppendingLog(path)
    with redirect_stdout(log), redirect_stderr(log):
        yield


class ProgressBarHook(Hook):
    """Follow each ``TimedTrainLoop`` of a run, in order. Make it before ``logging_to``.

    Args:
        shares: Each part's share of the run, by the name of its folder.
    """

    follows_convnets = True

    def __init__(self, title: str, shares: dict[str, float]) -> None:
        self.shares = shares
        self.bar = tqdm(desc=title, total=1.0, bar_format=BAR, file=sys.stderr, smoothing=0)
        self.bar.mininterval = 0.5 if sys.stderr.isatty() else 30

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        names, name = list(self.shares), Path(runner.work_dir).name
        name = name if name in names else ''
        before = sum(self.shares[earlier] for earlier in names[: names.index(name)])
        done = before + self.shares[name] * runner.train_loop.progress
        loss = runner.message_hub.get_scalar('train/loss').mean(50)
        self.bar.set_postfix_str(f'loss {loss:.3f}', refresh=False)
        self.bar.update(max(0, min(done, 1) - self.bar.n))

    def finish(self) -> None:
        self.bar.update(1 - self.bar.n)
        self.bar.close()
