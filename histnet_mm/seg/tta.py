"""Test-time augmentation that is right for one-channel heads, and runs a CRF only once.

Shapes: V views, L logits, H x W the original image.
"""

from collections.abc import Sequence

import torch
from mmengine.model import BaseTTAModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.seg.padding import unflip
from histnet_mm.seg.segmentor import HistEncoderDecoder


def _average(views: Tensor) -> Tensor:
    """Return logits (L, H, W) of the mean probabilities of logits (V, L, H, W)."""
    if views.shape[1] == 1:
        return views.sigmoid().mean(0).logit(eps=1e-6)
    return views.softmax(1).mean(0).clamp(min=1e-20).log()


@MODELS.register_module()
class HistSegTTAModel(BaseTTAModel):
    """Average the views' probabilities, then refine the average with the segmentor's CRF, if any.

    A binary head's ``seg_logits`` are probabilities already. ``SegTTAModel`` takes their sigmoid
    again, which turns every pixel into foreground.
    """

    def test_step(self, data: dict) -> list[SegDataSample]:
        if not isinstance(self.module, HistEncoderDecoder):
            return super().test_step(data)
        images, samples = (zip(*data[key], strict=True) for key in ('inputs', 'data_samples'))
        return [self._predict(*views) for views in zip(images, samples, strict=True)]

    def _predict(self, images: Sequence[Tensor], samples: Sequence[SegDataSample]) -> SegDataSample:
        """Predict one image from its views."""
        model, logits, views = self.module, [], []
        for image, sample in zip(images, samples, strict=True):
            batch = model.data_preprocessor(dict(inputs=[image], data_samples=[sample]), False)
            views += batch['data_samples']
            ((final, *_),) = model.in_precision(model.image_logits, batch['inputs'], views[-1:])
            logits.append(model.resize(final.float(), tuple(sample.ori_shape[:2])))
        # The CRF's spreads are set for the views' median size.
        middle = sorted(range(len(images)), key=lambda i: images[i].numel())[(len(images) - 1) // 2]
        upright = unflip(images[middle], samples[middle].metainfo).to(logits[0])
        model.store_prediction(views[0], model.refine(_average(torch.stack(logits)), upright))
        return views[0]

    def merge_preds(self, data_samples_list: list[list[SegDataSample]]) -> list[SegDataSample]:
        """Merge the predictions of a stock segmentor."""
        for views in data_samples_list:
            scores, sample = torch.stack([view.seg_logits.data for view in views]), views[0]
            if self.module.out_channels == 1:
                mean = scores.mean(0)
                mask = (mean > self.module.decode_head.threshold).long()
            else:
                mean = _average(scores)
                mask = mean.argmax(0, keepdim=True)
            sample.seg_logits, sample.pred_sem_seg = PixelData(data=mean), PixelData(data=mask)
        return [views[0] for views in data_samples_list]
