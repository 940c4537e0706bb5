"""The segmentor for a cascade of decode heads, such as OCRNet or PointRend."""

from typing import Any

from mmseg.models import CascadeEncoderDecoder
from mmseg.registry import MODELS

from histnet_mm.context.geometry import PaddedImages
from histnet_mm.errors import InputError
from histnet_mm.models.variants import register_refusals
from histnet_mm.seg.heads import HistHeadMixin
from histnet_mm.seg.segmentor import HistEncoderDecoder

POINT_REND_KEYS = ('subdivision_steps', 'subdivision_num_points', 'scale_factor')


def check_cascade(model: Any) -> None:
    """Refuse stages before a cascade's last head. Other segmentors pass."""
    earlier = model.decode_head[:-1] if isinstance(model, CascadeEncoderDecoder) else ()
    if any(isinstance(head, HistHeadMixin) for head in earlier):
        raise InputError(
            'A cascade tells only its last head where the padding is. '
            "Put 'Hist' before the type of that head, and of no other."
        )


@MODELS.register_module()
class HistCascadeEncoderDecoder(HistEncoderDecoder, CascadeEncoderDecoder):
    """``CascadeEncoderDecoder`` with all that ``HistEncoderDecoder`` adds."""

    host_test_keys = (*HistEncoderDecoder.host_test_keys, *POINT_REND_KEYS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        check_cascade(self)

    @property
    def last_head(self) -> Any:
        return self.decode_head[-1]

    def head_inputs(self, images: PaddedImages) -> tuple:
        features = self.extract_feat(images)
        logits = self.decode_head[0].forward(features)
        for head in self.decode_head[1:-1]:
            logits = head.forward(features, logits)
        return features, logits


register_refusals(
    MODELS,
    dict(
        DepthEstimator='HistNet needs class scores, and this model predicts depth.',
        MultimodalEncoderDecoder='HistNet does not support models that read text.',
    ),
)
