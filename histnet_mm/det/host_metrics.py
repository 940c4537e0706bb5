"""mmdet's VOC and COCO metrics, made to score just the images and classes that were tested.

Each refuses at once the options that would crash it after the first validation, and leaves out
the scores that the host gives as 0, -1 or NaN when there is nothing to measure.
"""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmdet.datasets.api_wrappers import COCO
from mmdet.evaluation import CocoMetric, VOCMetric

from histnet_mm.configuration.arguments import parameter_names, refuse_unknown
from histnet_mm.errors import InputError
from histnet_mm.tasks.unscored import leave_out

NO_OBJECTS = 'the images hold no object to find, other than difficult ones and crowds'
NO_DETECTIONS = 'the model found nothing in any image. Train it longer, or lower its score_thr'
BROKEN_RECALL = "fails in mmdet on NumPy 1.24 and later. Use CocoMetric with metric='proposal'."
PRECISIONS = 'mAP', 'mAP_50', 'mAP_75', 'mAP_s', 'mAP_m', 'mAP_l'
RECALLS = 'AR@100', 'AR@300', 'AR@1000', 'AR_s@1000', 'AR_m@1000', 'AR_l@1000'


class CheckedVOCMetric(VOCMetric):
    def __init__(self, **options: Any) -> None:
        refuse_unknown('VOCMetric', options, parameter_names(VOCMetric))
        super().__init__(**options)
        self.iou_thrs: list[float] = np.atleast_1d(self.iou_thrs).tolist()
        if self.metric == 'recall':
            raise InputError(f"VOCMetric's metric='recall' {BROKEN_RECALL}")
        if self.scale_ranges:
            raise InputError("VOCMetric's scale_ranges fails in mmdet. CocoMetric scores by size.")

    def compute_metrics(self, results: list) -> dict[str, float]:
        if not any(len(truth['labels']) for truth, _ in results):
            return leave_out(f'{self.prefix}/mAP', NO_OBJECTS)
        if not any(len(boxes) for _, by_class in results for boxes in by_class):
            return leave_out(f'{self.prefix}/mAP', NO_DETECTIONS)
        return super().compute_metrics(results)


class CheckedCocoMetric(CocoMetric):
    """Without an ``ann_file``, the truth is that of the prepared data set."""

    def __init__(self, ann_file: str | None = None, **options: Any) -> None:
        refuse_unknown('CocoMetric', options, parameter_names(CocoMetric))
        if options.get('format_only') and not options.get('outfile_prefix'):
            raise InputError("CocoMetric's format_only needs an outfile_prefix to write to.")
        if ann_file and '://' not in ann_file and not Path(ann_file).is_file():
            raise InputError(
                f"CocoMetric's ann_file {ann_file}: no such file. Set it to None for prepared data."
            )
        super().__init__(ann_file=ann_file, **options)
        self.ann_file = ann_file
        self.iou_thrs: np.ndarray = np.atleast_1d(self.iou_thrs)
        refuse_unknown("CocoMetric's metric_items", self.metric_items or (), PRECISIONS + RECALLS)
        if 'proposal_fast' in self.metrics:
            raise InputError(f"metric='proposal_fast' {BROKEN_RECALL}")
        if len(self.proposal_nums) != 3:
            raise InputError(f'proposal_nums is {self.proposal_nums}, but COCO takes three counts.')
        if self.classwise and len(self.iou_thrs) < 6:
            raise InputError('classwise=True needs six or more iou_thrs. Leave one of the two out.')

    def process(self, data_batch: dict, data_samples: Sequence[dict]) -> None:
        if 'segm' in self.metrics and any('masks' not in s['pred_instances'] for s in data_samples):
            raise InputError("The model predicts no masks, so remove 'segm' from CocoMetric.")
        # Without a file, the host wants each sample's truth. Ours is read once, on one rank.
        super().process(data_batch, [dict(sample, instances=()) for sample in data_samples])

    def compute_metrics(self, results: list) -> dict[str, float]:
        results = list({image['img_id']: (image, found) for image, found in results}.values())
        image_ids = [image['img_id'] for image, _ in results]
        if prepared_file := self.dataset_meta.get('instances_file'):
            if image_ids != self.img_ids:
                self._read_truth(self.ann_file or prepared_file, [image for image, _ in results])
            results = [
                (image, dict(found, labels=self.places[found['labels']]))
                for image, found in results
            ]
        self.img_ids: list = image_ids
        scores = super().compute_metrics(results)
        return scores if self.format_only else self._defined(scores, results)

    def _read_truth(self, path: str, images: list[dict]) -> None:
        """Keep the annotations of these images, and find each of the model's classes by name."""
        whole = self._coco_api.dataset if self.ann_file else json.loads(Path(path).read_bytes())
        sizes = {image['id']: (image['width'], image['height']) for image in whole['images']}
        for image in images:
            if sizes.get(image['img_id']) != (image['width'], image['height']):
                raise InputError(f'{path} is not of the tested images: see id {image["img_id"]}.')
        ids = {category['name']: category['id'] for category in whole['categories']}
        refuse_unknown(path, self.dataset_meta['classes'], ids)
        # pycocotools sorts the ids, and the host then reads its results by their position.
        chosen = [ids[name] for name in self.dataset_meta['classes']]
        self.cat_ids = sorted(chosen)
        self.places = np.searchsorted(self.cat_ids, chosen)
        if not self.ann_file:
            tested = {image['img_id'] for image in images}
            self._coco_api: COCO = COCO()
            self._coco_api.dataset = dict(
                whole,
                images=[image for image in whole['images'] if image['id'] in tested],
                annotations=[a for a in whole['annotations'] if a['image_id'] in tested],
            )
            self._coco_api.createIndex()

    def _defined(self, scores: dict[str, float], results: list) -> dict[str, float]:
        everything = f'every {self.prefix} score'
        if not self._coco_api.get_ann_ids(self.img_ids, self.cat_ids, iscrowd=False):
            return leave_out(everything, NO_OBJECTS)
        if not any(len(found['labels']) for _, found in results):
            return leave_out(everything, NO_DETECTIONS)
        if undefined := [name for name, score in scores.items() if math.isnan(score) or score < 0]:
            leave_out(
                ', '.join(f'{self.prefix}/{name}' for name in undefined),
                'the images hold no object of that size or class, or iou_thrs and proposal_nums '
                'do not include what it needs',
            )
        return {name: score for name, score in scores.items() if name not in undefined}
