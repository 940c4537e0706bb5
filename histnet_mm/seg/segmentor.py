"""The segmentor of our configs.

Shapes: N images, L logits, H x W the padded batch.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.structures import PixelData
from mmseg.models import EncoderDecoder
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from histnet_mm.context import HistogramNeckMixin
from histnet_mm.context.geometry import valid_cells
from histnet_mm.errors import InputError
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.ops import upsampled_argmax
from histnet_mm.seg.crf import DenseCRF
from histnet_mm.seg.heads import HistHeadMixin
from histnet_mm.seg.padding import image_extent, padding, unflip
from histnet_mm.seg.windows import Window, sliding_windows, stitch

TEST_KEYS = {'mode', 'crop_size', 'stride', 'two_pass', 'crf', 'report_stages', 'keep_logits'}


@MODELS.register_module()
class HistEncoderDecoder(PrecisionMixin, HistogramNeckMixin, EncoderDecoder):
    """``EncoderDecoder`` with ``precision``, a ``HistogramNeck``, and more keys in ``test_cfg``.

    - ``report_stages``: also predict with each stage alone, as ``pred_stages``.
    - ``two_pass``: in slide mode, the whole image supplies the histogram, not each window.
    - ``crf``: ``dict()`` or some of :class:`DenseCRF`'s fields.
    - ``keep_logits``: False returns masks alone, which is faster.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.test_cfg: dict = self.test_cfg or {}
        if unknown := set(self.test_cfg) - TEST_KEYS:
            raise InputError(f'test_cfg has {sorted(unknown)}; its keys are {sorted(TEST_KEYS)}.')
        mode = self.test_cfg.get('mode', 'whole')
        if mode not in ('whole', 'slide'):
            raise InputError(f"test_cfg.mode is {mode!r}; choose 'whole' or 'slide'.")
        self.has_stages = isinstance(self.decode_head, HistHeadMixin)
        if self.test_cfg.get('two_pass') and not (mode == 'slide' and self.has_stages):
            raise InputError("test_cfg.two_pass needs mode='slide' and a HistNet head.")
        crf = self.test_cfg.get('crf')
        self.crf = None if crf is None else DenseCRF(**crf)

    def loss(self, inputs: Tensor, data_samples: list[SegDataSample]) -> dict[str, Tensor]:
        self.extents = [image_extent(sample.metainfo) for sample in data_samples]
        return super().loss(inputs, data_samples)

    def predict(
        self, inputs: Tensor, data_samples: list[SegDataSample] | None = None
    ) -> list[SegDataSample]:
        height, width = inputs.shape[2:]
        if data_samples is None:
            data_samples = [SegDataSample(metainfo=dict(ori_shape=(height, width))) for _ in inputs]
        pads = [padding(sample.metainfo) for sample in data_samples]
        sizes = [(height - bottom, width - right) for bottom, right in pads]
        outputs = self.canvas_logits(inputs, sizes).split(self.out_channels, dim=1)
        for index, (sample, size) in enumerate(zip(data_samples, sizes, strict=True)):
            final, *stages = (
                self._unpad(logits[index], (height, width), size, sample) for logits in outputs
            )
            if self.crf is not None:
                image = self._unpad(self._pixels(inputs[index]), (height, width), size, sample)
                final = self.refine(final, image)
            self.store_prediction(sample, final, stages)
        return data_samples

    @contextmanager
    def predicting_views(self) -> Iterator[None]:
        """Predict only what test-time augmentation averages: final logits, before any CRF."""
        saved = self.test_cfg, self.crf
        self.test_cfg, self.crf = dict(self.test_cfg, keep_logits=True, report_stages=False), None
        try:
            yield
        finally:
            self.test_cfg, self.crf = saved

    def refine(self, logits: Tensor, image: Tensor) -> Tensor:
        """Apply the CRF, if any, at the size of a 0-255 image."""
        if self.crf is None:
            return logits
        return self.crf(self._resize(logits, image.shape[1:]), image)

    def store_prediction(
        self, sample: SegDataSample, logits: Tensor, stages: Sequence[Tensor] = ()
    ) -> None:
        """Put the masks and logits in the sample, at its image's original size."""
        shape = tuple(sample.ori_shape[:2])
        if self.test_cfg.get('keep_logits', True):
            scores = self._resize(logits, shape)  # the host stores a binary head's probability
            sample.seg_logits = PixelData(data=scores.sigmoid() if len(scores) == 1 else scores)
        sample.pred_sem_seg = PixelData(data=self._mask(logits, shape))
        if stages:
            sample.pred_stages = torch.cat([self._mask(stage, shape) for stage in stages])

    def canvas_logits(self, inputs: Tensor, sizes: Sequence[tuple[int, int]]) -> Tensor:
        """Return the final logits, then any stages' along the channels, at any resolution."""
        canvas = inputs.shape[2:]
        windows = [Window(0, 0, canvas[0], canvas[1])]
        if self.test_cfg.get('mode') == 'slide':
            windows = sliding_windows(canvas, self.test_cfg['crop_size'], self.test_cfg['stride'])
        pieces = self._window_logits(inputs, sizes, windows)
        return next(pieces) if len(windows) == 1 else stitch(windows, pieces, self.align_corners)

    def _window_logits(
        self, inputs: Tensor, sizes: Sequence[tuple[int, int]], windows: list[Window]
    ) -> Iterator[Tensor]:
        head = self.decode_head

        def features_of(window: Window) -> Sequence[Tensor]:
            self.extents = [window.extent(size) for size in sizes]
            return self.extract_feat(window.crop(inputs))

        if not self.has_stages:
            for window in windows:
                metas = [dict(img_shape=torch.Size(window[2:])) for _ in sizes]
                yield head.predict(features_of(window), metas, self.test_cfg).float()
            return
        bases: Any = (head.base_outputs(features_of(window)) for window in windows)
        contexts = None
        if self.test_cfg.get('two_pass'):
            bases = list(bases)  # so the backbone still runs once per window
            contexts = self._whole_image_contexts(bases, windows, inputs.shape[2:], sizes)
        for window, (features, logits) in zip(windows, bases, strict=True):
            mask = valid_cells([window.extent(size) for size in sizes], logits)
            stages = head.context(features, logits, mask, contexts).logits
            stages = [head.upsample(stage, window[2:]) for stage in stages]
            reported = stages if self.test_cfg.get('report_stages') and len(stages) > 1 else []
            yield torch.cat([head.context.predict(stages), *reported], dim=1)

    def _whole_image_contexts(
        self,
        bases: list[tuple[Tensor, Tensor]],
        windows: list[Window],
        canvas: Sequence[int],
        sizes: Sequence[tuple[int, int]],
    ) -> list[Tensor]:
        """Stitch the windows at the head's resolution, so that an overlap votes only once."""
        rows, columns = bases[0][1].shape[2:]
        cells = [w.scaled(rows / w.height, columns / w.width) for w in windows]
        features, logits = (stitch(cells, maps, False) for maps in zip(*bases, strict=True))
        mask = valid_cells([Window(0, 0, *canvas).extent(size) for size in sizes], logits)
        return self.decode_head.context(features, logits, mask).contexts

    def _resize(self, maps: Tensor, size: tuple[int, ...]) -> Tensor:
        if maps.shape[1:] == size:
            return maps
        return F.interpolate(maps[None], size, mode='bilinear', align_corners=self.align_corners)[0]

    def _unpad(
        self, maps: Tensor, canvas: tuple[int, int], size: tuple[int, int], sample: SegDataSample
    ) -> Tensor:
        """Undo padding and flips. Maps stay small where that leaves the host's result unchanged."""
        if not canvas == size == tuple(sample.ori_shape[:2]):
            maps = self._resize(maps, canvas)[:, : size[0], : size[1]]
        return unflip(maps, sample.metainfo)

    def _mask(self, logits: Tensor, size: tuple[int, ...]) -> Tensor:
        if len(logits) == 1:
            return (self._resize(logits, size).sigmoid() > self.decode_head.threshold).long()
        return upsampled_argmax(logits[None], size, self.align_corners)

    def _pixels(self, image: Tensor) -> Tensor:
        preprocessor = self.data_preprocessor
        return image * getattr(preprocessor, 'std', 1) + getattr(preprocessor, 'mean', 0)
