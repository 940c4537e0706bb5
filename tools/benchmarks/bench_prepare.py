"""Time `histnet-mm prepare folder` on sets of growing size, and measure its peak memory."""

import argparse
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 640, 480
IMAGES_PER_SCENE = 10


def encoded(pixels: np.ndarray, kind: str) -> bytes:
    Image.fromarray(pixels).save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def write_set(root: Path, count: int, labels: str) -> None:
    """Write scenes that all use the same file names, which is the hardest case to pair."""
    random = np.random.default_rng(0)
    coarse = Image.fromarray(random.integers(0, 256, (HEIGHT // 16, WIDTH // 16, 3), np.uint8))
    files = {'images/{}.jpg': encoded(np.asarray(coarse.resize((WIDTH, HEIGHT))), 'JPEG')}
    colors = np.array([[0, 0, 0], [200, 0, 0], [0, 200, 0]], np.uint8)
    if labels == 'masks':
        mask = random.integers(0, 3, (HEIGHT // 40, WIDTH // 40)).repeat(40, 0).repeat(40, 1)
        files['masks/{}.png'] = encoded(colors[mask], 'PNG')
    else:
        files['labels/{}.txt'] = b'1 0.5 0.5 0.25 0.25\n' * 5
    for index in range(count):
        scene, stem = divmod(index, IMAGES_PER_SCENE)
        for name, content in files.items():
            path = root / f'scene {scene}' / name.format(stem)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    (root / 'classes.txt').write_text('ground 0 0 0\nroof 200 0 0\ntree 0 200 0\n')


def measure(source: Path) -> tuple[float, float, float]:
    """Return one run's seconds, CPU seconds and peak resident MiB."""
    with tempfile.TemporaryDirectory() as output:
        command = [sys.executable, '-c', 'from histnet_mm.cli.main import main; main()']
        command += ['prepare', 'folder', str(source), '--name', f'{output}/set']
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, f'{command} failed'
        return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--counts', type=int, nargs='+', default=[1_000, 10_000])
    parser.add_argument('--rounds', type=int, default=3)
    arguments = parser.parse_args()
    print('| labels | images | seconds | CPU seconds | peak MiB |\n|---|---|---|---|---|')
    for labels in ('YOLO boxes', 'masks'):
        for count in arguments.counts:
            with tempfile.TemporaryDirectory() as source:
                write_set(Path(source), count, labels)
                runs = [measure(Path(source)) for _ in range(arguments.rounds)]
            seconds, cpu, memory = map(statistics.median, zip(*runs, strict=True))
            print(
                f'| {labels} | {count:,} | {seconds:.1f} | {cpu:.1f} | {memory:.0f} |', flush=True
            )


if __name__ == '__main__':
    main()
