"""A network as an ONNX graph for images of any size."""

import importlib.util
from pathlib import Path

import numpy as np
import torch
from torch import nn

from histnet_mm.errors import InputError


@torch.no_grad()
def export_graph(graph: nn.Module, path: Path) -> None:
    """Write a map from ``images`` (1, 3, H, W) to ``logits``, and check it in onnxruntime."""
    if not all(map(importlib.util.find_spec, ('onnxscript', 'onnxruntime'))):
        raise InputError('--onnx needs an extra: pip install onnx onnxscript onnxruntime')
    import onnxruntime

    graph = graph.to(memory_format=torch.contiguous_format).eval()
    dynamic = torch.export.Dim.DYNAMIC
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
