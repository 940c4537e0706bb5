"""``histnet-mm demo``: train and test on generated scenes, through the real runner."""

import io
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path

from histnet_mm.apis.inferencers import load_inferencer
from histnet_mm.apis.runs import test, train
from histnet_mm.data.scenes import write_scenes
from histnet_mm.files import fresh_folder
from histnet_mm.tasks.table import task_named
from histnet_mm.visualization.figures import save_figure
from histnet_mm.visualization.scenes import one_of_each_kind


def demo(task_name: str = 'seg', work_dir: str | Path | None = None) -> Path:
    """Print the scores, and return the path of a picture."""
    task = task_named(task_name)
    folder = fresh_folder(work_dir, f'work_dirs/demo-{task_name}').absolute()
    write_scenes(folder / 'scenes')
    data = task.data_options(str(folder / 'scenes'))
    start: dict[str, str] = {}
    inferencers, scores = {}, {}
    # The hosts print each file that they load and warn about their own defaults.
    with warnings.catch_warnings(action='ignore'), redirect_stdout(io.StringIO()):
        for title, config in task.demo_configs.items():
            print(f'Training {title} ...', file=sys.stderr)
            run = folder / title.split()[0].lower()
            weights = train(config, run, data | start)
            start = dict(load_from=str(run / 'base' / 'final.pth'))
            scores[title] = task.headline(test(config, weights, run, data))
            inferencers[title] = load_inferencer(config, weights)
        rows = [
            task.demo_panels(inferencers, scene) for scene in one_of_each_kind(folder / 'scenes')
        ]
    for title, figures in scores.items():
        print(f'{title:10}', '  '.join(f'{key} {value:5.3g}' for key, value in figures.items()))
    save_figure([panel for row in rows for panel in row], folder / 'demo.png', max(2, len(rows[0])))
    return folder / 'demo.png'
