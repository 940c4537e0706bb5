"""A segmentor as an ONNX graph for images of any size."""

import importlib.util
import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmengine.config import Config
from torch import Tensor, nn

from histnet_mm.apis.models import eval_dataset
from histnet_mm.errors import InputError


class WholeImage(nn.Module):
    """Map 0-255 RGB ``images`` (1, 3, H, W) to the final ``logits`` (1, K, H, W).

    The network sees them resized to the next multiple of ``divisor``.
    """

    def __init__(self, segmentor: Any, divisor: int) -> None:
        super().__init__()
        self.segmentor, self.divisor = segmentor, divisor

    def forward(self, images: Tensor) -> Tensor:
        model, size = self.segmentor, images.shape[2:]
        head, preprocessor = model.decode_head, model.data_preprocessor
        if not preprocessor.channel_conversion:  # this model takes OpenCV's BGR as it comes
            images = images.flip(1)
        normalized = (images - getattr(preprocessor, 'mean', 0)) / getattr(preprocessor, 'std', 1)
        if self.divisor > 1:
            aligned = [(side + self.divisor - 1) // self.divisor * self.divisor for side in size]
            normalized = F.interpolate(normalized, aligned, mode='bilinear')
        features = model.extract_feat(normalized)
        if hasattr(head, 'context'):
            stages = head.stage_logits(features, [])
            logits = head.context.predict([head.upsample(stage, size) for stage in stages])
        else:
            logits = head(features)
        return F.interpolate(logits, size, mode='bilinear', align_corners=head.align_corners)


@torch.no_grad()
def export_onnx(cfg: Config, model: Any, folder: Path) -> None:
    if not all(map(importlib.util.find_spec, ('onnxscript', 'onnxruntime'))):
        raise InputError('--onnx needs an extra: pip install onnx onnxscript onnxruntime')
    if model.test_cfg.get('mode') == 'slide' or model.test_cfg.get('crf') is not None:
        raise InputError(
            'The graph takes the whole image at once, without a CRF. Add '
            '--cfg-options model.test_cfg.mode=whole model.test_cfg.crf=None'
        )
    import onnxruntime

    steps = {step['type']: step for step in eval_dataset(cfg)['pipeline']}
    divisor = steps.get('ResizeToMultiple', dict(size_divisor=1)).get('size_divisor', 32)
    graph = WholeImage(model, divisor).to(memory_format=torch.contiguous_format).eval()
    path, dynamic = folder / 'model.onnx', torch.export.Dim.DYNAMIC
    try:
        torch.onnx.export(
            graph,
            (255 * torch.rand(1, 3, 224, 320),),
            path,
            input_names=['images'],
            output_names=['logits'],
            dynamic_shapes=({2: dynamic, 3: dynamic},),
            external_data=False,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        raise InputError(f'torch cannot export this model for all image sizes: {error}') from error
    session = onnxruntime.InferenceSession(path)
    for size in ((224, 320), (275, 193)):
        images = 255 * torch.rand(1, 3, *size)
        (logits,), expected = session.run(None, dict(images=images.numpy())), graph(images).numpy()
        if not np.allclose(logits, expected, atol=1e-3 * (1 + np.abs(expected).max())):
            raise InputError(f'onnxruntime and torch disagree at {size}, so nothing was written.')
    (folder / 'classes.json').write_text(json.dumps(list(model.dataset_meta['classes'])))
