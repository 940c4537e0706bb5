"""Any of mmdet's metrics, for the prediction and for each stage."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import METRICS
from mmengine.evaluator import BaseMetric


@METRICS.register_module()
class StageMetric(BaseMetric):
    """Run ``metric`` on the detections, and again as ``s1.`` and so on for each reported stage.

    A ``CocoMetric`` without an ``ann_file`` gets the prepared data set's.
    """

    def __init__(self, metric: dict) -> None:
        super().__init__(prefix='')
        self.config = metric
        self.metrics: list[BaseMetric] = []

    def _build(self, stage: int) -> BaseMetric:
        config = dict(self.config)
        if config['type'] == 'CocoMetric' and 'ann_file' not in config:
            config['ann_file'] = self.dataset_meta['instances_file']
        if stage and config['type'] == 'CocoMetric':  # stages have boxes only, and no file is kept
            config |= dict(metric='bbox', outfile_prefix=None, format_only=False)
        metric = METRICS.build(config)
        metric.dataset_meta = self.dataset_meta
        metric.prefix = f's{stage}.{metric.prefix}' if stage else metric.prefix
        return metric

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            final = sample['pred_instances']
            for stage, detections in enumerate([final, *final.get('stages', ())]):
                if stage == len(self.metrics):
                    self.metrics.append(self._build(stage))
                self.metrics[stage].process(data_batch, [dict(sample, pred_instances=detections)])

    def evaluate(self, size: int) -> dict:
        return self.compute_metrics([metric.evaluate(size) for metric in self.metrics])

    def compute_metrics(self, results: list[dict]) -> dict:
        return {name: score for scores in results for name, score in scores.items()}
