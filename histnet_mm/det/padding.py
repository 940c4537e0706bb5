"""Where an image lies on mmdet's padded canvas.

The data preprocessor's padding is beyond ``img_shape``. A pipeline's is not: its transforms
set ``img_shape`` to the padded size.
"""

from collections.abc import Sequence

from mmdet.datasets.transforms import Pad
from mmdet.registry import TRANSFORMS
from mmdet.structures import DetDataSample
from mmengine.config import Config
from torch import Tensor

from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.context.geometry import Extent, PaddedImages


@TRANSFORMS.register_module()
class HistPad(Pad):
    """mmdet's ``Pad``, except that ``img_shape`` still says where the padding starts."""

    def transform(self, results: dict) -> dict:
        shape = results['img'].shape[:2]
        return dict(super().transform(results), img_shape=shape)


def reveal_padding(cfg: Config) -> None:
    """Replace ``Pad`` by ``HistPad`` in the pipelines of a model that has a histogram neck."""
    if any(node.get('type') == 'HistogramNeck' for node in nested_dicts(cfg.model)):
        # RTMDet keeps the pipeline of its last epochs in a hook.
        for node in nested_dicts([cfg.get('train_dataloader'), cfg.get('custom_hooks')]):
            if node.get('type') == 'Pad':
                node['type'] = 'HistPad'


def padded_images(pixels: Tensor, samples: list[DetDataSample] | None, test: bool) -> PaddedImages:
    """Pair a batch with its extents. In a ``test``, the pipeline's padding can be found too."""
    extents = [_extent(sample.metainfo, pixels.shape[2:], test) for sample in samples or ()]
    return PaddedImages(pixels, extents)


def _extent(meta: dict, canvas: Sequence[int], test: bool) -> Extent:
    height, width = canvas
    rows, columns = meta['img_shape'][:2]
    if test and 'border' in meta:  # CenterNet and CornerNet pad on all sides
        top, bottom, left, right = map(float, meta['border'])
        return (bottom - top) / height, (right - left) / width, top / height, left / width
    if test and 'ori_shape' in meta:
        # The host maps boxes back by `scale_factor` alone, so the image ends where that says.
        across, down = meta.get('scale_factor', (1, 1))[:2]
        rows = min(rows, round(meta['ori_shape'][0] * down))
        columns = min(columns, round(meta['ori_shape'][1] * across))
    return rows / height, columns / width
