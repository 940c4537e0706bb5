"""Test-time augmentation that is right for one-channel heads."""

import torch
from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample


@MODELS.register_module()
class HistSegTTAModel(BaseTTAModel):
    """Average the views' probabilities.

    A binary head's ``seg_logits`` are probabilities already. ``SegTTAModel`` takes their sigmoid
    again, which turns every pixel into foreground.
    """

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        merged = []
        for views in data_samples_list:
            scores, sample = [view.seg_logits.data for view in views], views[0]
            if self.module.out_channels == 1:
                mask = (torch.stack(scores).mean(0) > self.module.decode_head.threshold).long()
            else:
                mask = torch.stack(scores).softmax(1).sum(0).argmax(0, keepdim=True)
            sample.pred_sem_seg = PixelData(data=mask)
            for single_view in ('seg_logits', 'pred_stages'):
                sample.pop(single_view, None)
            merged.append(sample)
        return merged
