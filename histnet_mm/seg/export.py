"""A segmentor for the stock host, and as an ONNX graph."""

import json
from pathlib import Path
from typing import Any

import torch.nn.functional as F
from mmengine.config import Config
from torch import Tensor, nn

from histnet_mm.context.geometry import PaddedImages
from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError
from histnet_mm.export.base_only import stock_dataset
from histnet_mm.export.onnx import export_graph
from histnet_mm.seg.backbone import StretchingTimmBackbone
from histnet_mm.seg.segmentor import HistEncoderDecoder
from histnet_mm.tasks.configs import eval_dataset


def stock_test_setup(cfg: Config, model: Any) -> dict:
    """Return what mmseg's ``test.py`` and inferencers read."""
    pipeline, loader = list(eval_dataset(cfg)['pipeline']), dict(cfg.test_dataloader)
    if isinstance(model.backbone, StretchingTimmBackbone) and model.test_cfg.get('mode') != 'slide':
        last = [step for step in pipeline if step['type'] in ('LoadAnnotations', 'PackSegInputs')]
        stretch = dict(type='ResizeToMultiple', size_divisor=model.backbone.stride)
        pipeline = [*(step for step in pipeline if step not in last), stretch, *last]
    if loader['dataset']['type'] == 'PreparedSegDataset':
        loader['dataset'] = _stock_masks(loader['dataset'], model.dataset_meta, pipeline)
    evaluator = cfg.test_evaluator
    if isinstance(evaluator, dict) and evaluator['type'] == 'StageIoUMetric':
        evaluator = dict(type='IoUMetric')
    return dict(test_pipeline=pipeline, test_dataloader=loader, test_evaluator=evaluator)


def _stock_masks(prepared: dict, meta: dict, pipeline: list) -> dict:
    common, split = stock_dataset(prepared, meta)
    folders = dict(img_path='images', seg_map_path='masks')
    dataset = dict(common, type='BaseSegDataset', pipeline=pipeline, data_prefix=folders)
    dataset['ann_file'] = f'{split}.masks.txt'
    if not Path(common['data_root']).exists():
        return dataset
    # The host reads one file ending, so each ending gets a data set.
    rows: dict[str, list[int]] = {}
    for row, (image, _) in enumerate(Prepared(common['data_root']).annotations(split, 'masks')):
        rows.setdefault(Path(image).suffix, []).append(row)
    if len(rows) == 1:
        return dict(dataset, img_suffix=next(iter(rows)))
    parts = [dict(dataset, img_suffix=suffix, indices=own) for suffix, own in rows.items()]
    return dict(type='ConcatDataset', datasets=parts)


class WholeImage(nn.Module):
    """Map 0-255 RGB ``images`` (1, 3, H, W) to the final ``logits`` (1, K, H, W)."""

    def __init__(self, segmentor: Any) -> None:
        super().__init__()
        self.segmentor = segmentor

    def forward(self, images: Tensor) -> Tensor:
        model, size = self.segmentor, images.shape[2:]
        preprocessor = model.data_preprocessor
        if not preprocessor.channel_conversion:  # this model takes OpenCV's BGR as it comes
            images = images.flip(1)
        normalized = (images - getattr(preprocessor, 'mean', 0)) / getattr(preprocessor, 'std', 1)
        if isinstance(model, HistEncoderDecoder):
            logits = model.whole_logits(PaddedImages(normalized))
        else:
            logits = model.encode_decode(normalized, [dict(img_shape=size)])
        return F.interpolate(logits, size, mode='bilinear', align_corners=model.align_corners)


def export_onnx(model: Any, folder: Path) -> None:
    if model.test_cfg.get('mode') == 'slide' or model.test_cfg.get('crf') is not None:
        raise InputError(
            'The graph takes the whole image at once, without a CRF. Add '
            '--cfg-options model.test_cfg.mode=whole model.test_cfg.crf=None'
        )
    model.test_cfg.update(report_stages=False)
    export_graph(WholeImage(model), folder / 'model.onnx')
    (folder / 'classes.json').write_text(json.dumps(list(model.dataset_meta['classes'])))
