"""The runner of the captioning configs."""

from pathlib import Path
from typing import Any

from mmengine.registry import RUNNERS
from torch import nn

from histnet_mm.caption.captioner import Captioner
from histnet_mm.caption.chain import convnet_chain, sized_model
from histnet_mm.caption.hooks import FeatureCacheHook, LabelCheckHook
from histnet_mm.engine.checkpoint_hook import unwrap
from histnet_mm.engine.phases import FINAL, occupied
from histnet_mm.engine.runner import HistRunner


@RUNNERS.register_module()
class CaptionRunner(HistRunner):
    """Size a model by its data, and train a captioner's Convnets before its LSTM.

    They train in subfolders of ``convnet_dir``, by default the work directory. Runs that are
    given the same ``convnet_dir`` share the Convnets that are finished there.
    """

    def build_model(self, model: nn.Module | dict) -> nn.Module:
        return super().build_model(sized_model(self.cfg, self._load_from))

    def register_hooks(self, *hooks: Any) -> None:
        super().register_hooks(*hooks)
        is_captioner = isinstance(unwrap(self.model), Captioner)
        self.register_hook(FeatureCacheHook() if is_captioner else LabelCheckHook())

    def train(self) -> nn.Module:
        if 'phase' not in self.cfg and not self._load_from:
            for child in convnet_chain(self.cfg).values():
                if child.weights != str(Path(child.work_dir, FINAL)):
                    continue
                if not Path(child.weights).exists():
                    child.resume = self._resume
                    RUNNERS.build(child).train()
                elif not (self._resume or self.cfg.get('convnet_dir')):
                    raise occupied(self.work_dir)
        return super().train()
