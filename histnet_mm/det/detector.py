"""The detector of our configs."""

from typing import Any

from mmdet.models import BaseRoIExtractor, FasterRCNN
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from histnet_mm.context import HistogramNeckMixin
from histnet_mm.models.precision import PrecisionMixin


def _outputs_in_fp32(module: nn.Module, inputs: tuple, outputs: Any) -> Any:
    """mmcv's NMS has no bf16 kernel, and boxes decoded in bf16 would be pixels off."""
    return tree_map_only(Tensor, Tensor.float, outputs)


def _maps_in_plain_fp32(module: nn.Module, inputs: tuple) -> tuple:
    """mmcv's CPU RoIAlign reads any other layout as if it were contiguous, without an error."""
    return [level.float().contiguous() for level in inputs[0]], *inputs[1:]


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

    def forward(
        self, inputs: Tensor, data_samples: list[DetDataSample] | None = None, mode: str = 'tensor'
    ) -> Any:
        height, width = inputs.shape[2:]
        shapes = [sample.img_shape for sample in data_samples or ()]
        self.extents = [(shape[0] / height, shape[1] / width) for shape in shapes]
        return super().forward(inputs, data_samples, mode)
