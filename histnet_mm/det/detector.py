"""mmdet's detectors with ``precision`` and a ``HistogramNeck``: ``Hist<Name>`` for each."""

from typing import Any

from mmdet.models import detectors
from mmdet.models.roi_heads import BaseRoIExtractor
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from torch import Tensor, nn

from histnet_mm.context import HistogramNeckMixin
from histnet_mm.det.padding import padded_images
from histnet_mm.models.backbones import match_input_statistics
from histnet_mm.models.islands import in_fp32, isolate
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.models.variants import (
    check_arguments,
    host_classes,
    register_refusals,
    register_variants,
)


def _outputs_in_fp32(module: nn.Module, inputs: tuple, outputs: Any) -> Any:
    return in_fp32(outputs)


class HistDetectorMixin(PrecisionMixin, HistogramNeckMixin):
    """Give ``precision`` and a ``HistogramNeck`` to any detector that calls ``extract_feat``."""

    def __init__(self, **kwargs: Any) -> None:
        check_arguments(type(self), kwargs, 'HistRetinaNet')
        super().__init__(**kwargs)
        self._keep_boxes_in_fp32()
        match_input_statistics(self)

    def _keep_boxes_in_fp32(self) -> None:
        """Coordinates in bf16 would be pixels off."""
        for name, module in self.named_modules():
            if isinstance(module, BaseRoIExtractor):  # it converts the boxes to the maps' type
                isolate(module, 'forward', plain=True)
            elif name.rstrip('.0123456789').endswith('_head'):
                module.register_forward_hook(_outputs_in_fp32)
        if isinstance(self, detectors.DetectionTransformer):  # its layers pass coordinates on
            isolate(self, 'forward_transformer')
            isolate(self.bbox_head, 'forward')

    def loss(self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample]) -> dict:
        images = padded_images(batch_inputs, batch_data_samples, test=False)
        return super().loss(images, batch_data_samples)

    def predict(
        self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample], rescale: bool = True
    ) -> list[DetDataSample]:
        images = padded_images(batch_inputs, batch_data_samples, test=True)
        return super().predict(images, batch_data_samples, rescale)

    def _forward(
        self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample] | None = None
    ) -> tuple:
        images = padded_images(batch_inputs, batch_data_samples, test=False)
        return super()._forward(images, batch_data_samples)

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        stock = super().stock_config(config, model)
        ((stock.get('test_cfg') or {}).get('rcnn') or {}).pop('report_stages', None)
        return stock


READS_TEXT = 'HistNet does not support models that read text.'
HAS_A_TEACHER = 'HistNet does not support training with a teacher model.'
REFUSED = dict(
    GLIP=READS_TEXT,
    GroundingDINO=READS_TEXT,
    KnowledgeDistillationSingleStageDetector=HAS_A_TEACHER,
    LAD=HAS_A_TEACHER,
    SemiBaseDetector=HAS_A_TEACHER,
    SoftTeacher=HAS_A_TEACHER,
    Detectron2Wrapper="the layers are Detectron2's, not mmdet's.",
    BaseReID='this model detects nothing.',
) | dict.fromkeys(
    'ByteTrack DeepSORT Mask2FormerVideo MaskTrackRCNN OCSORT QDTrack StrongSORT'.split(),
    'HistNet does not support trackers.',
)
register_refusals(MODELS, REFUSED)
DETECTORS = host_classes(detectors, detectors.BaseDetector)
SUPPORTED = [kind for kind in DETECTORS if kind.__name__ not in REFUSED]
register_variants(MODELS, HistDetectorMixin, SUPPORTED, globals())
