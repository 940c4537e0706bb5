"""Segmentation, as the runner and the commands see it."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.config import Config

from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.export.base_only import export_base
from histnet_mm.seg import export, pictures, remedies
from histnet_mm.seg.cascade import check_cascade
from histnet_mm.seg.heads import mend_heads
from histnet_mm.seg.inferencer import SegInferencer
from histnet_mm.seg.metric import ReweightedAreas
from histnet_mm.seg.report import SegReporter
from histnet_mm.tasks.interface import ScoredImages, Task, reads_prepared_data
from histnet_mm.tasks.trained import named_classes
from histnet_mm.visualization.figures import Panels
from histnet_mm.visualization.scenes import Scene


class Segmentation(Task):
    inferencer = SegInferencer
    reporter = SegReporter
    demo_configs: ClassVar = {'HistNet': 'histnet-fcn_tiny_scenes', 'base alone': 'fcn_tiny_scenes'}

    def mend(self, cfg: Config) -> None:
        remedies.leave_padding_to_the_preprocessor(cfg)
        if cfg.model.get('type') == 'SegTTAModel':
            cfg.model.type = 'HistSegTTAModel'
        for metric in nested_dicts([cfg.get('val_evaluator'), cfg.get('test_evaluator')]):
            if metric.get('type') == 'IoUMetric' and reads_prepared_data(cfg):
                metric['type'] = 'StageIoUMetric'  # it says why a score cannot be computed

    def prepare_to_train(self, model: Any) -> None:
        check_cascade(model)
        mend_heads(model)
        remedies.try_losses(model)

    def class_counts(self, model: Any) -> dict[str, int]:
        heads = {name: getattr(model, name, None) for name in ('decode_head', 'auxiliary_head')}
        counts = {name: getattr(head, 'num_classes', 0) for name, head in heads.items()}
        counts['decode_head'] = model.num_classes  # a cascade's heads are a list
        return {f'model.{name}.num_classes': count for name, count in counts.items() if count}

    def dataset_meta(self, cfg: Config, checkpoint: dict) -> dict:
        return named_classes(cfg, checkpoint)

    def keep_predictions(self, cfg: Config, out: str) -> None:
        evaluator = cfg.test_evaluator
        (evaluator[0] if isinstance(evaluator, list) else evaluator)['output_dir'] = out

    def scored_files(self, cfg: Config) -> list[Path]:
        names = filter(None, (each.get('areas_file') for each in nested_dicts(cfg.test_evaluator)))
        return [Path(f'{str(name).removesuffix(".npy")}.npy') for name in names]  # as NumPy saves

    def read_reported(self, arrays: dict[str, np.ndarray], folder: Path) -> ScoredImages:
        return ReweightedAreas(arrays['areas'], folder)

    def read_scored(self, path: Path, data: str) -> ScoredImages:
        return ReweightedAreas.of_areas_file(path)

    def export_base(self, cfg: Config, model: Any, folder: Path) -> None:
        export_base(cfg, model, folder, export.stock_test_setup(cfg, model))

    def export_onnx(self, cfg: Config, model: Any, folder: Path) -> None:
        export.export_onnx(model, folder)

    def explain(self, inferencer: Any, image: np.ndarray) -> Panels:
        return pictures.explain(inferencer, image)

    def headline(self, scores: dict[str, float]) -> dict[str, float]:
        return {key: scores[key] for key in ('aAcc', 'mAcc', 'mIoU')}

    def demo_panels(self, inferencers: dict[str, Any], scene: Scene) -> Panels:
        return pictures.demo_panels(inferencers, scene)


TASK = Segmentation()
