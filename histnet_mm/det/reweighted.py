"""VOC's 11-point mAP of dumped detections, under any weighting of the images.

Shapes: I images, K classes.
"""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmdet.evaluation.functional.mean_ap import average_precision, tpfp_default

from histnet_mm.det.dataset import PreparedDetDataset
from histnet_mm.errors import InputError

TENSOR_PARTS = ('torch._utils._rebuild_tensor_v2', 'collections.OrderedDict', '_codecs.encode')


class _TensorUnpickler(pickle.Unpickler):
    """Read ``DumpDetResults``' file without running anything that it names."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ('torch.storage', '_load_from_bytes'):
            return lambda data: torch.load(io.BytesIO(data), weights_only=True)
        if f'{module}.{name}' in TENSOR_PARTS:
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f'it holds code ({module}.{name})')


def _read_detections(path: Path) -> dict[Any, dict]:
    try:
        results = _TensorUnpickler(io.BytesIO(path.read_bytes())).load()
        return {result['img_id']: result['pred_instances'] for result in results}
    except Exception as error:  # a damaged file can make the unpickler raise nearly anything
        raise InputError(f'{path} is not from histnet-mm test --out: {error}') from error


class ReweightedDetections:
    """Match detections to objects once; a resample then only reweights the hits and misses."""

    def __init__(self, path: Path, data: str) -> None:
        found = _read_detections(path)
        dataset = PreparedDetDataset(data, 'test', test_mode=True)
        images, labels = dataset.load_data_list(), range(len(dataset.metainfo['classes']))
        if found.keys() != {image['img_id'] for image in images}:
            raise InputError(f'{path} is not of the test images of {data}. Name its set in --data.')
        if any((boxes['labels'] >= len(labels)).any() for boxes in found.values()):
            raise InputError(f'{path} holds more than the {len(labels)} classes of {data}.')
        self.data = data
        self.truth = np.zeros((len(images), len(labels)))  # objects that count, (I, K)
        self.matches = []  # each class's rows of image, hit and miss, best score first
        for label in labels:
            rows = []
            for index, image in enumerate(images):
                own = [item for item in image['instances'] if item['bbox_label'] == label]
                counted, ignored = (
                    np.array([i['bbox'] for i in own if i['ignore_flag'] == flag]).reshape(-1, 4)
                    for flag in (0, 1)
                )
                boxes = found[image['img_id']]
                scored = np.column_stack([boxes['bboxes'], boxes['scores']])
                scored = scored[boxes['labels'].numpy() == label]
                (hits,), (misses,) = tpfp_default(
                    scored, counted, ignored, use_legacy_coordinate=True
                )
                rows.append(
                    np.column_stack([scored[:, 4], np.full(len(hits), index), hits, misses])
                )
                self.truth[index, label] = len(counted)
            table = np.concatenate(rows)
            self.matches.append(table[np.argsort(-table[:, 0]), 1:])

    def scores(self, weights: np.ndarray) -> dict[str, float]:
        """Count each image as many times as ``weights`` (I,) says."""
        if not (weights @ self.truth).any():
            labelled = f'{self.truth.any(1).sum()} of its {len(weights)} test images'
            raise InputError(f'{self.data} is too small to resample: {labelled} have objects.')
        precisions = []
        for table, objects in zip(self.matches, weights @ self.truth, strict=True):
            if objects:
                hits, misses = (table[:, 1:].T * weights[table[:, 0].astype(int)]).cumsum(1)
                curve = hits / objects, hits / np.maximum(hits + misses, 1)
                precisions.append(average_precision(*curve, mode='11points'))
        return dict(mAP=100 * float(np.mean(precisions)))
