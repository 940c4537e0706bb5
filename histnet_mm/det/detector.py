"""The detector of our configs."""

from typing import Any

from mmdet.models import BaseRoIExtractor, FasterRCNN
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from histnet_mm.context import HistogramNeckMixin
from histnet_mm.context.geometry import PaddedImages
from histnet_mm.models.backbones import match_input_statistics
from histnet_mm.models.precision import PrecisionMixin


def _outputs_in_fp32(module: nn.Module, inputs: tuple, outputs: Any) -> Any:
    """mmcv's NMS has no bf16 kernel, and boxes decoded in bf16 would be pixels off."""
    return tree_map_only(Tensor, Tensor.float, outputs)


def _maps_in_plain_fp32(module: nn.Module, inputs: tuple) -> tuple:
    """mmcv's CPU RoIAlign reads any other layout as if it were contiguous, without an error."""
    return [level.float().contiguous() for level in inputs[0]], *inputs[1:]


def _padded(pixels: Tensor, samples: list[DetDataSample]) -> PaddedImages:
    height, width = pixels.shape[2:]
    shapes = (sample.img_shape for sample in samples)
    return PaddedImages(pixels, [(shape[0] / height, shape[1] / width) for shape in shapes])


@MODELS.register_module()
class HistFasterRCNN(PrecisionMixin, HistogramNeckMixin, FasterRCNN):
    """``FasterRCNN``, or Mask R-CNN, with ``precision`` and a ``HistogramNeck``."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for name, module in self.named_modules():
            if isinstance(module, BaseRoIExtractor):
                module.register_forward_pre_hook(_maps_in_plain_fp32)
            elif name in ('rpn_head', 'roi_head.bbox_head', 'roi_head.mask_head'):
                module.register_forward_hook(_outputs_in_fp32)
        match_input_statistics(self)

    def loss(self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample]) -> dict:
        return super().loss(_padded(batch_inputs, batch_data_samples), batch_data_samples)

    def predict(
        self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample], rescale: bool = True
    ) -> list[DetDataSample]:
        images = _padded(batch_inputs, batch_data_samples)
        return super().predict(images, batch_data_samples, rescale)

    def _forward(self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample]) -> tuple:
        return super()._forward(_padded(batch_inputs, batch_data_samples), batch_data_samples)

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        stock = super().stock_config(config, model)
        stock['test_cfg']['rcnn'].pop('report_stages', None)
        return stock
