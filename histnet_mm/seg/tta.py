"""Test-time augmentation that is right for one-channel heads, and runs a CRF only once."""

import torch
from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.seg.padding import unflip
from histnet_mm.seg.segmentor import HistEncoderDecoder


@MODELS.register_module()
class HistSegTTAModel(BaseTTAModel):
    """Average the views' probabilities, then refine the average with the segmentor's CRF, if any.

    A binary head's ``seg_logits`` are probabilities already. ``SegTTAModel`` takes their sigmoid
    again, which turns every pixel into foreground.
    """

    def test_step(self, data: dict) -> list[SegDataSample]:
        if not isinstance(self.module, HistEncoderDecoder):
            return super().test_step(data)
        with self.module.predicting_views():
            merged = super().test_step(data)
        if self.module.crf is None:
            return merged
        for index, sample in enumerate(merged):
            scores = sample.seg_logits.data
            logits = scores.logit(eps=1e-6) if len(scores) == 1 else scores
            refined = self.module.refine(logits, _middle_view(data, index).to(logits))
            self.module.store_prediction(sample, refined)
        return merged

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        for views in data_samples_list:
            scores, sample = torch.stack([view.seg_logits.data for view in views]), views[0]
            if self.module.out_channels == 1:
                mean = scores.mean(0)
                mask = (mean > self.module.decode_head.threshold).long()
            else:
                mean = scores.softmax(1).mean(0).clamp(min=1e-20).log()
                mask = mean.argmax(0, keepdim=True)
            sample.seg_logits, sample.pred_sem_seg = PixelData(data=mean), PixelData(data=mask)
        return [views[0] for views in data_samples_list]


def _middle_view(data: dict, index: int) -> Tensor:
    """Return an image at the views' median size. The CRF's spreads are set for such a size."""
    views = sorted(
        zip(data['inputs'], data['data_samples'], strict=True),
        key=lambda view: view[0][index].numel(),
    )
    images, samples = views[(len(views) - 1) // 2]
    return unflip(images[index], samples[index].metainfo)
