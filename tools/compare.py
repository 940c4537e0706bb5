"""Give one model's gain over another with a 95% paired bootstrap interval over the test images.

Segmentation: test both with ``--cfg-options test_evaluator.areas_file=NAME.npy``, and give those
files. Detection: test both with ``--out NAME.pkl``, and give those files and ``--data``. A ``.pkl``
can hold code, so give only your own.
"""

import argparse
import pickle
from collections.abc import Callable
from pathlib import Path

import numpy as np

Scorer = Callable[[np.ndarray], dict[str, float]]


def segmentation(path: Path) -> tuple[int, Scorer]:
    """Return the number of images, and a function from each image's weight to the scores."""
    from histnet_mm.seg.metric import scores_from_areas

    areas = np.load(path)[:, 0]
    return len(areas), lambda weights: scores_from_areas(np.tensordot(weights, areas, 1))


def detection(path: Path, data: str) -> tuple[int, Scorer]:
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

    return len(images), score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model', type=Path)
    parser.add_argument('control', type=Path)
    parser.add_argument('--data', default='voc2007', help='the prepared data set of .pkl files')
    parser.add_argument('--resamples', type=int, default=1000)
    arguments = parser.parse_args()
    (count, model), (other_count, control) = (
        detection(path, arguments.data) if path.suffix == '.pkl' else segmentation(path)
        for path in (arguments.model, arguments.control)
    )
    if count != other_count:
        parser.error(f'the files are of {count} and {other_count} images')
    draws = np.random.default_rng(0).multinomial(
        count, np.full(count, 1 / count), arguments.resamples
    )
    pairs = [(model(weights), control(weights)) for weights in (np.ones(count), *draws)]
    for name in pairs[0][0]:
        gain, *resampled = (ours[name] - theirs[name] for ours, theirs in pairs)
        low, high = np.percentile(resampled, [2.5, 97.5])
        scores = ' against '.join(f'{side[name]:.2f}' for side in pairs[0])
        print(f'{name}: {scores}, {gain:+.2f} [{low:+.2f}, {high:+.2f}]')


if __name__ == '__main__':
    main()
