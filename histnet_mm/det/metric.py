"""Any of mmdet's metrics, for the prediction and for each stage."""

from collections.abc import Sequence
from typing import Any

from mmdet.registry import METRICS
from mmengine.config import Config
from mmengine.evaluator import BaseMetric

from histnet_mm.det.host_metrics import CheckedCocoMetric, CheckedVOCMetric
from histnet_mm.errors import InputError

CHECKED = dict(CocoMetric=CheckedCocoMetric, VOCMetric=CheckedVOCMetric)


@METRICS.register_module()
class StageMetric(BaseMetric):
    """Run ``metric`` on the detections, and again as ``s1.`` and so on for each reported stage.

    A ``CocoMetric`` without an ``ann_file`` gets the prepared data set's, and scores only the
    images and classes that the data set gave.
    """

    default_prefix = ''

    def __init__(self, metric: dict, **strays: Any) -> None:
        if strays or not isinstance(metric, dict):
            raise InputError(
                "StageMetric takes only metric=dict(type=..., ...), which holds that metric's "
                f'options. Move or remove {[*strays] or metric!r}; if a stock config set them, add '
                '_delete_=True.'
            )
        super().__init__()
        self.config, self.kind = metric, str(metric['type']).removeprefix('mmdet.')
        self.metrics = [self._build(stage=0)]

    @property
    def dataset_meta(self) -> Any:
        return self._dataset_meta

    @dataset_meta.setter
    def dataset_meta(self, meta: dict | list[dict]) -> None:
        """Check the data set. The runner gets here before it trains."""
        parts = meta if isinstance(meta, list) else [meta]  # ConcatDataset's, if its parts differ
        if any(list(part['classes']) != list(parts[0]['classes']) for part in parts):
            raise InputError('The concatenated data sets differ in their classes. Test each alone.')
        if self.kind == 'CocoMetric':
            if len(parts[0].get('cumulative_sizes', ())) > 1 and 'instances_file' in parts[0]:
                raise InputError('Concatenated data sets share image ids. Use VOCMetric for them.')
            if not (self.config.get('ann_file') or 'instances_file' in parts[0]):
                raise InputError(
                    'CocoMetric needs an ann_file, or a PreparedDetDataset with test_mode=True.'
                )
        self._dataset_meta = parts[0]
        for metric in self.metrics:
            metric.dataset_meta = parts[0]

    def _build(self, stage: int) -> BaseMetric:
        config = dict(self.config)
        if stage and self.kind == 'CocoMetric':  # stages have boxes only, and no file is kept
            config |= dict(metric='bbox', outfile_prefix=None)
        if self.kind in CHECKED:
            options = {key: config[key] for key in config.keys() - {'type', '_scope_'}}
            metric = CHECKED[self.kind](**options)
        else:
            metric = METRICS.build(config)
        if stage:
            metric.dataset_meta = self.dataset_meta
            metric.prefix = f's{stage}.{metric.prefix}'
        return metric

    def process(self, data_batch: Any, data_samples: Sequence[dict]) -> None:
        for sample in data_samples:
            final = sample['pred_instances']
            stages = () if self.config.get('format_only') else final.get('stages', ())
            for stage, detections in enumerate([final, *stages]):
                if stage == len(self.metrics):
                    self.metrics.append(self._build(stage))
                self.metrics[stage].process(data_batch, [dict(sample, pred_instances=detections)])

    def evaluate(self, size: int) -> dict:
        return self.compute_metrics([metric.evaluate(size) for metric in self.metrics])

    def compute_metrics(self, results: list[dict]) -> dict:
        return {name: score for scores in results for name, score in scores.items()}


def wrap_host_metrics(cfg: Config) -> None:
    """Put a bare VOC or COCO metric on prepared data into a ``StageMetric``, which checks it."""

    def wrapped(metric: dict) -> dict:
        is_bare = str(metric.get('type')).removeprefix('mmdet.') in CHECKED
        return dict(type='StageMetric', metric=metric) if is_bare else metric

    for use in ('val', 'test'):
        dataset = (cfg.get(f'{use}_dataloader') or {}).get('dataset', {})
        evaluator = cfg.get(f'{use}_evaluator')
        if evaluator and dataset.get('type') == 'PreparedDetDataset':
            is_one = isinstance(evaluator, dict)
            cfg[f'{use}_evaluator'] = wrapped(evaluator) if is_one else [*map(wrapped, evaluator)]
