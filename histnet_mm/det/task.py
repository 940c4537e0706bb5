"""Detection, as the runner and the commands see it."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmdet.models import BBoxHead
from mmengine.config import Config

from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.det import export, pictures
from histnet_mm.det.inferencer import DetInferencer
from histnet_mm.det.matching import MatchedSet
from histnet_mm.det.metric import wrap_host_metrics
from histnet_mm.det.padding import reveal_padding
from histnet_mm.det.report import DetReporter
from histnet_mm.det.reweighted import ReweightedDetections
from histnet_mm.export.base_only import export_base
from histnet_mm.tasks.interface import ScoredImages, Task
from histnet_mm.tasks.trained import named_classes
from histnet_mm.visualization.figures import Panels
from histnet_mm.visualization.scenes import Scene


class Detection(Task):
    inferencer = DetInferencer
    reporter = DetReporter
    demo_configs: ClassVar = {
        'HistNet': 'histnet-faster-rcnn_tiny_scenes',
        'base alone': 'faster-rcnn_tiny_scenes',
    }

    def mend(self, cfg: Config) -> None:
        reveal_padding(cfg)
        wrap_host_metrics(cfg)

    def class_counts(self, model: Any) -> dict[str, int]:
        return {
            f'model.{name}.num_classes': head.num_classes
            for name, head in model.named_modules()
            if (isinstance(head, BBoxHead) or name == 'bbox_head') and hasattr(head, 'num_classes')
        }

    def dataset_meta(self, cfg: Config, checkpoint: dict) -> dict:
        return named_classes(cfg, checkpoint)

    def keep_predictions(self, cfg: Config, out: str) -> None:
        metrics = cfg.test_evaluator
        metrics = metrics if isinstance(metrics, list) else [metrics]
        cfg.test_evaluator = [*metrics, dict(type='DumpDetResults', out_file_path=out)]

    def keep_pictures(self, cfg: Config, folder: str) -> None:
        cfg.default_hooks.visualization.test_out_dir = str(Path(folder).absolute())

    def scored_files(self, cfg: Config) -> list[Path]:
        metrics = nested_dicts(cfg.test_evaluator)
        return [Path(each['out_file_path']) for each in metrics if 'out_file_path' in each]

    def read_reported(self, arrays: dict[str, np.ndarray], folder: Path) -> ScoredImages:
        return MatchedSet(arrays, folder)

    def read_scored(self, path: Path, data: str) -> ScoredImages:
        return ReweightedDetections(path, data)

    def export_base(self, cfg: Config, model: Any, folder: Path) -> None:
        export_base(cfg, model, folder, export.stock_test_setup(cfg, model))

    def explain(self, inferencer: Any, image: np.ndarray) -> Panels:
        return pictures.explain(inferencer, image)

    def headline(self, scores: dict[str, float]) -> dict[str, float]:
        return dict(mAP=100 * scores['pascal_voc/mAP'])

    def demo_panels(self, inferencers: dict[str, Any], scene: Scene) -> Panels:
        return pictures.demo_panels(inferencers, scene)


TASK = Detection()
