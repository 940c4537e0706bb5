"""Captioning, as the runner and the commands see it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.config import Config

from histnet_mm.caption import pictures
from histnet_mm.caption.chain import sized_model
from histnet_mm.caption.inferencer import CaptionInferencer
from histnet_mm.caption.report import CaptionReporter
from histnet_mm.tasks.interface import LOADERS, Task
from histnet_mm.tasks.run_folder import dumped_configs
from histnet_mm.visualization.figures import Panels
from histnet_mm.visualization.scenes import Scene


class Captioning(Task):
    inferencer = CaptionInferencer
    reporter = CaptionReporter
    demo_configs: ClassVar = {'captioner': 'captioner_tiny_scenes'}

    def mend(self, cfg: Config) -> None:
        if cfg.model.get('type') == 'Captioner':
            for loader in filter(None, map(cfg.get, LOADERS)):
                loader.setdefault('num_workers', 0)  # features are cached, so nothing is decoded

    def relocate(self, cfg: Config, run: Path) -> None:
        for name, entry in cfg.get('convnets', {}).items():
            if len(dumped := dumped_configs(run / name)) == 1:  # it has the entry's options in it
                entry.update(config=str(dumped[0]), options=None)

    def model_config(self, cfg: Config, model: dict, checkpoint: Callable[[], dict | None]) -> dict:
        is_ours = model.get('type') in ('Captioner', 'Convnet')
        return sized_model(cfg, model, checkpoint()) if is_ours else model

    def keep_predictions(self, cfg: Config, out: str) -> None:
        cfg.test_evaluator['results_file'] = out

    def explain(self, inferencer: Any, image: np.ndarray) -> Panels:
        return pictures.explain(inferencer, image)

    def data_options(self, name: str) -> dict[str, Any]:
        own = super().data_options(name)
        return own | {f'convnets.{net}.options.{k}': name for net in ('ml', 'ma') for k in own}

    def headline(self, scores: dict[str, float]) -> dict[str, float]:
        return {key: scores[key] for key in ('BLEU-4', 'ROUGE-L', 'CIDEr')}

    def demo_panels(self, inferencers: dict[str, Any], scene: Scene) -> Panels:
        return pictures.captioned(inferencers['captioner'], scene.image)


TASK = Captioning()
