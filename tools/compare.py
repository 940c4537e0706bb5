"""Give one model's gain over another with a 95% paired bootstrap interval over the test images.

Segmentation: test both with ``--cfg-options test_evaluator.areas_file=NAME.npy``, and give those
files. Detection: test both with ``--out NAME.pkl``, and give those files and ``--data``. A ``.pkl``
can hold code, so give only your own. For several seeds, give one pair of files after another.
"""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

Scorer = Callable[[np.ndarray], dict[str, float]]


class Run(NamedTuple):
    truth: np.ndarray
    """Each image's pixels or objects of each class."""
    score: Scorer
    """From each image's weight to the scores."""


class Gain(NamedTuple):
    ours: float
    theirs: float
    low: float
    high: float


def segmentation(path: Path) -> Run:
    from histnet_mm.seg.metric import scores_from_areas

    areas = np.load(path)[:, 0]
    return Run(areas[:, 2], lambda weights: scores_from_areas(np.tensordot(weights, areas, 1)))


def detection(path: Path, data: str) -> Run:
    """Match detections to objects once; a resample then only reweights the hits and misses."""
    from mmdet.evaluation.functional.mean_ap import average_precision, tpfp_default

    from histnet_mm.det.dataset import PreparedDetDataset

    dataset = PreparedDetDataset(data, 'test', test_mode=True)
    found = {r['img_id']: r['pred_instances'] for r in pickle.loads(path.read_bytes())}
    images, classes = dataset.load_data_list(), []
    for label in range(len(dataset.metainfo['classes'])):
        rows, counts = [], []
        for index, image in enumerate(images):
            own, boxes = (
                [i for i in image['instances'] if i['bbox_label'] == label],
                found[image['img_id']],
            )
            truths = [
                np.array([i['bbox'] for i in own if i['ignore_flag'] == f]).reshape(-1, 4)
                for f in (0, 1)
            ]
            scored = np.column_stack([boxes['bboxes'], boxes['scores']])[
                boxes['labels'].numpy() == label
            ]
            hits, misses = tpfp_default(scored, *truths, use_legacy_coordinate=True)
            rows.append(
                np.column_stack([scored[:, 4], np.full(len(scored), index), hits[0], misses[0]])
            )
            counts.append(len(truths[0]))
        table = np.concatenate(rows)
        classes.append((table[np.argsort(-table[:, 0])], np.array(counts)))

    def score(weights: np.ndarray) -> dict[str, float]:
        precisions = []
        for table, counts in classes:
            if objects := counts @ weights:
                hits, misses = (table[:, 2:].T * weights[table[:, 1].astype(int)]).cumsum(1)
                curve = hits / objects, hits / np.maximum(hits + misses, 1)
                precisions.append(average_precision(*curve, mode='11points'))
        return dict(mAP=100 * np.mean(precisions))

    return Run(np.column_stack([counts for _, counts in classes]), score)


def compare(
    models: list[Scorer], controls: list[Scorer], images: int, resamples: int
) -> dict[str, Gain]:
    """Average over the seeds. A resample draws both the images and the seeds anew."""
    rng, seeds = np.random.default_rng(0), len(models)
    image_draws, seed_draws = (
        rng.multinomial(count, np.full(count, 1 / count), resamples) for count in (images, seeds)
    )

    def scores(weights: np.ndarray) -> np.ndarray:
        """Return (2, seeds, metrics)."""
        return np.array([[[*run(weights).values()] for run in side] for side in (models, controls)])

    resampled = [
        seed_weights @ np.subtract(*scores(weights)) / seeds
        for weights, seed_weights in zip(image_draws, seed_draws, strict=True)
    ]
    lows, highs = np.percentile(resampled, [2.5, 97.5], axis=0)
    ours, theirs = scores(np.ones(images)).mean(1)
    return dict(zip(models[0](np.ones(images)), map(Gain, ours, theirs, lows, highs), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        'files', type=Path, nargs='+', metavar='MODEL CONTROL', help='one pair for each seed'
    )
    parser.add_argument('--data', default='voc2007', help='the prepared data set of .pkl files')
    parser.add_argument('--resamples', type=int, default=1000)
    arguments = parser.parse_args()
    if len(arguments.files) % 2:
        parser.error(f'{arguments.files[-1]} has no control; give the files in pairs')
    if missing := [str(path) for path in arguments.files if not path.is_file()]:
        parser.error(f'no such file: {", ".join(missing)}')
    runs = [
        detection(path, arguments.data) if path.suffix == '.pkl' else segmentation(path)
        for path in arguments.files
    ]
    if any(not np.array_equal(run.truth, runs[0].truth) for run in runs):
        parser.error('the files are not all of the same images')
    scorers = [run.score for run in runs]
    gains = compare(scorers[::2], scorers[1::2], len(runs[0].truth), arguments.resamples)
    for name, (ours, theirs, low, high) in gains.items():
        interval = f'[{low:+.2f}, {high:+.2f}]'
        print(f'{name}: {ours:.2f} against {theirs:.2f}, {ours - theirs:+.2f} {interval}')


if __name__ == '__main__':
    main()
