"""The segmentor of our configs.

Shapes: N images, L logits, H x W the padded batch, h x w any resolution.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads import DDRHead, PIDHead
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.context import HistogramNeckMixin
from histnet_mm.context.geometry import PaddedImages, valid_cells
from histnet_mm.errors import InputError
from histnet_mm.models.backbones import match_input_statistics
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.models.variants import check_arguments
from histnet_mm.ops import upsampled_argmax
from histnet_mm.seg.crf import DenseCRF
from histnet_mm.seg.heads import BaseOutputs, HistHeadMixin, mend_heads
from histnet_mm.seg.padding import image_extent, padding, unflip
from histnet_mm.seg.windows import Window, check_windows, sliding_windows, stitch

OWN_TEST_KEYS = ('two_pass', 'crf', 'report_stages', 'keep_logits')
Size = tuple[int, int]


@MODELS.register_module()
class HistEncoderDecoder(PrecisionMixin, HistogramNeckMixin, EncoderDecoder):
    """``EncoderDecoder`` with ``precision``, a ``HistogramNeck``, and more keys in ``test_cfg``.

    - ``report_stages``: also predict with each stage alone, as ``pred_stages``.
    - ``two_pass``: in slide mode, False gives each window its own histogram, not the image's.
    - ``crf``: ``dict()`` or some of :class:`DenseCRF`'s fields.
    - ``keep_logits``: False returns masks alone, which is faster.
    """

    host_test_keys: tuple[str, ...] = ('mode', 'crop_size', 'stride')

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        check_arguments(type(self), kwargs, 'HistCascadeEncoderDecoder')
        super().__init__(*args, **kwargs)
        self.test_cfg: dict = self.test_cfg or {}
        self.has_stages = isinstance(self.last_head, HistHeadMixin)
        if self.histogram_neck is not None and isinstance(self.last_head, DDRHead | PIDHead):
            raise InputError(
                'HistogramNeck cannot follow DDRNet or PIDNet, which return other maps in testing '
                "than in training. Leave the neck out, and put 'Hist' before the head's type."
            )
        self._check_test_cfg()
        crf = self.test_cfg.get('crf')
        self.crf = None if crf is None else DenseCRF(**crf)
        match_input_statistics(self)
        mend_heads(self)

    @property
    def last_head(self) -> Any:
        """The head that predicts."""
        return self.decode_head

    def head_inputs(self, images: PaddedImages) -> tuple:
        """Return what the last head reads."""
        return (self.extract_feat(images),)

    def _check_test_cfg(self) -> None:
        keys = {*self.host_test_keys, *OWN_TEST_KEYS}
        if unknown := set(self.test_cfg) - keys:
            raise InputError(f'test_cfg has {sorted(unknown)}; its keys are {sorted(keys)}.')
        mode = self.test_cfg.get('mode', 'whole')
        if mode not in ('whole', 'slide'):
            raise InputError(f"test_cfg.mode is {mode!r}; choose 'whole' or 'slide'.")
        if mode == 'slide':
            check_windows(self.test_cfg.get('crop_size'), self.test_cfg.get('stride'))
        if self.test_cfg.get('two_pass') and not (mode == 'slide' and self.has_stages):
            raise InputError("test_cfg.two_pass needs mode='slide' and a HistNet head.")

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        extents = [image_extent(sample.metainfo) for sample in data_samples]
        return super().loss(PaddedImages(inputs, extents), data_samples)

    def test_step(self, data: dict) -> list[SegDataSample]:
        """Take a batch of mixed sizes, which the host's preprocessor refuses, a size at a time."""
        predictions: list[SegDataSample] = []
        for _, images in groupby(data['inputs'], key=lambda image: image.shape):
            part = slice(len(predictions), len(predictions) + len(list(images)))
            predictions += super().test_step({key: value[part] for key, value in data.items()})
        return predictions

    def val_step(self, data: dict) -> list[SegDataSample]:
        return self.test_step(data)

    def predict(
        self, inputs: Tensor, data_samples: list[SegDataSample] | None = None
    ) -> list[SegDataSample]:
        if data_samples is None:
            meta = dict(ori_shape=tuple(inputs.shape[2:]))
            data_samples = [SegDataSample(metainfo=meta) for _ in inputs]
        outputs = self.image_logits(inputs, data_samples)
        for image, sample, (final, *stages) in zip(inputs, data_samples, outputs, strict=True):
            if self.crf is not None:
                final = self.refine(final, self._unpad(self._pixels(image), inputs, sample))
            self.store_prediction(sample, final, stages)
        return data_samples

    def image_logits(self, inputs: Tensor, samples: list[SegDataSample]) -> list[list[Tensor]]:
        """Return each image's final logits (L, h, w), then any reported stages', before the CRF."""
        sizes = [_unpadded_size(inputs, sample) for sample in samples]
        if self.test_cfg.get('mode') == 'slide':
            logits = self._slide(inputs, sizes)
        else:
            logits = self.whole_logits(Window(0, 0, *inputs.shape[2:]).images(inputs, sizes))
        return [
            [self._unpad(maps, inputs, sample) for maps in image.split(self.out_channels)]
            for image, sample in zip(logits, samples, strict=True)
        ]

    def whole_logits(self, images: PaddedImages) -> Tensor:
        """Return the final logits (N, L, h, w), with any reported stages' along the channels."""
        inputs = self.head_inputs(images)
        if self.has_stages:
            return self._with_context(self.last_head.base_outputs(*inputs), images)
        metas = [dict(img_shape=images.pixels.shape[2:]) for _ in range(len(images.pixels))]
        return self.last_head.predict(*inputs, metas, self.test_cfg).float()

    def _with_context(
        self, base: BaseOutputs, images: PaddedImages, contexts: list[Tensor] | None = None
    ) -> Tensor:
        head = self.last_head
        stages = head.stage_logits(base, images.pixels.shape[2:], images.extents, contexts)
        reported = stages if self.test_cfg.get('report_stages') and len(stages) > 1 else []
        outputs = [head.context_stages.predict(stages), *reported]
        return torch.cat([head.refine(logits, base, self.test_cfg) for logits in outputs], dim=1)

    def _slide(self, inputs: Tensor, sizes: Sequence[Size]) -> Tensor:
        head, whole = self.last_head, Window(0, 0, *inputs.shape[2:])
        windows = sliding_windows(whole[2:], self.test_cfg['crop_size'], self.test_cfg['stride'])
        crops = [window.images(inputs, sizes) for window in windows]
        has_context = self.has_stages and head.context_stages.stages
        if not (has_context and self.test_cfg.get('two_pass', True) and len(windows) > 1):
            return stitch(windows, map(self.whole_logits, crops), self.align_corners)
        bases = [head.base_outputs(*self.head_inputs(crop)) for crop in crops]
        # Stitched at the head's resolution, so that an overlap votes only once.
        rows, columns = bases[0].logits.shape[2:]
        cells = [w.scaled(rows / w.height, columns / w.width) for w in windows]
        features = stitch(cells, (base.features for base in bases), False)
        logits = stitch(cells, (base.logits for base in bases), False)
        mask = valid_cells([whole.extent(size) for size in sizes], logits)
        contexts = head.context_stages(features, logits, mask).contexts
        pieces = (self._with_context(*pair, contexts) for pair in zip(bases, crops, strict=True))
        return stitch(windows, pieces, self.align_corners)

    def refine(self, logits: Tensor, image: Tensor) -> Tensor:
        """Apply the CRF, if any, at the size of a 0-255 image."""
        if self.crf is None:
            return logits
        return self.crf(self.resize(logits, image.shape[1:]), image)

    def store_prediction(
        self, sample: SegDataSample, logits: Tensor, stages: Sequence[Tensor] = ()
    ) -> None:
        """Put the masks and logits in the sample, at its image's original size."""
        shape = tuple(sample.ori_shape[:2])
        if self.test_cfg.get('keep_logits', True):
            scores = self.resize(logits, shape)  # the host stores a binary head's probability
            sample.seg_logits = PixelData(data=scores.sigmoid() if len(scores) == 1 else scores)
        sample.pred_sem_seg = PixelData(data=self._mask(logits, shape))
        if stages:
            sample.pred_stages = torch.cat([self._mask(stage, shape) for stage in stages])

    def resize(self, maps: Tensor, size: tuple[int, ...]) -> Tensor:
        if maps.shape[1:] == size:
            return maps
        return F.interpolate(maps[None], size, mode='bilinear', align_corners=self.align_corners)[0]

    def _unpad(self, maps: Tensor, inputs: Tensor, sample: SegDataSample) -> Tensor:
        """Undo padding and flips. Maps stay small where that leaves the host's result unchanged."""
        canvas, size = tuple(inputs.shape[2:]), _unpadded_size(inputs, sample)
        if not canvas == size == tuple(sample.ori_shape[:2]):
            maps = self.resize(maps, canvas)[:, : size[0], : size[1]]
        return unflip(maps, sample.metainfo)

    def _mask(self, logits: Tensor, size: tuple[int, ...]) -> Tensor:
        if len(logits) == 1:
            return (self.resize(logits, size).sigmoid() > self.last_head.threshold).long()
        return upsampled_argmax(logits[None], size, self.align_corners)

    def _pixels(self, image: Tensor) -> Tensor:
        preprocessor = self.data_preprocessor
        return image * getattr(preprocessor, 'std', 1) + getattr(preprocessor, 'mean', 0)

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        test_cfg = config.get('test_cfg') or {}
        if test_cfg.get('crf') is not None:
            raise InputError('mmseg has no CRF. Add --cfg-options model.test_cfg.crf=None')
        stock_keys = {key: test_cfg[key] for key in cls.host_test_keys if key in test_cfg}
        return dict(super().stock_config(config, model), test_cfg={'mode': 'whole', **stock_keys})


def _unpadded_size(inputs: Tensor, sample: SegDataSample) -> Size:
    bottom, right = padding(sample.metainfo)
    return inputs.shape[2] - bottom, inputs.shape[3] - right
