"""RoI extractors that run, and run fast, on a CPU.

Shapes: R boxes, C channels, H x W the map, S x S the output.
"""

from collections.abc import Sequence

import torch
import torchvision
from mmdet.models import SingleRoIExtractor
from mmdet.registry import MODELS
from torch import Tensor, nn

from histnet_mm.errors import InputError
from histnet_mm.models.stock import HasStockForm


@MODELS.register_module()
class RoIPoolExtractor(SingleRoIExtractor):
    """Max pooling by torchvision; mmcv's ``RoIPool`` has no CPU kernel."""

    def build_roi_layers(self, layer_cfg: dict, featmap_strides: Sequence[int]) -> nn.ModuleList:
        size = (layer_cfg['output_size'],) * 2
        return nn.ModuleList(torchvision.ops.RoIPool(size, 1 / s) for s in featmap_strides)


@MODELS.register_module()
class MatmulRoIExtractor(HasStockForm, nn.Module):
    """RoIAlign on the first level as two matrix products, in any precision and layout.

    Bilinear sampling is separable, so a box's output is ``rows @ map @ columns``. The backward
    pass is two more products, where RoIAlign's scatters one sample at a time. A GPU is good at
    that, so there torchvision's RoIAlign runs instead.

    Args:
        sampling_ratio: Samples along each side of an output cell.
    """

    num_inputs = 1

    def __init__(self, stride: int, output_size: int = 7, sampling_ratio: int = 2) -> None:
        super().__init__()
        if sampling_ratio < 1:
            raise InputError(f'sampling_ratio must be at least 1, got {sampling_ratio}.')
        self.stride, self.output_size, self.sampling_ratio = stride, output_size, sampling_ratio

    def _weights(self, edges: Tensor, length: int) -> Tensor:
        """Map the boxes' two edges along one axis (R, 2) to weights (R, S, length)."""
        first, last = (edges.float() / self.stride - 0.5).T[..., None]
        samples = self.output_size * self.sampling_ratio
        places = (
            first + (last - first) * (torch.arange(samples, device=edges.device) + 0.5) / samples
        )
        on_map = (places >= -1) & (places <= length)
        offsets = places.clamp(0, length - 1)[..., None] - torch.arange(length, device=edges.device)
        weights = (1 - offsets.abs()).clamp(min=0) * on_map[..., None]
        return weights.unflatten(1, (self.output_size, self.sampling_ratio)).mean(2)

    def forward(self, feats: Sequence[Tensor], rois: Tensor) -> Tensor:
        """Pool boxes (R, 5), each its image's index and four edges, to (R, C, S, S)."""
        if feats[0].is_cuda:
            sizes = self.output_size, 1 / self.stride, self.sampling_ratio
            return torchvision.ops.roi_align(feats[0].float(), rois.float(), *sizes, aligned=True)
        maps = feats[0].permute(0, 2, 3, 1)
        order = rois[:, 0].argsort(stable=True)
        counts = rois[:, 0].long().bincount(minlength=len(maps)).tolist()
        all_rows = self._weights(rois[order][:, 2::2], maps.shape[1]).to(maps.dtype)
        all_columns = self._weights(rois[order][:, 1::2], maps.shape[2]).to(maps.dtype)
        pooled = []
        for image, rows, columns in zip(
            maps, all_rows.split(counts), all_columns.split(counts), strict=True
        ):
            strips = (rows @ image.flatten(1)).unflatten(2, image.shape[1:])  # (R, S, W, C)
            pooled.append(columns[:, None] @ strips)
        boxes = torch.cat(pooled)
        if not order.diff().eq(1).all():
            boxes = boxes[order.argsort()]
        return boxes.permute(0, 3, 1, 2)

    @classmethod
    def stock_config(cls, config: dict, model: dict) -> dict:
        ours = cls(**{key: value for key, value in config.items() if key != 'type'})
        return dict(
            type='SingleRoIExtractor',
            roi_layer=dict(
                type='RoIAlign', output_size=ours.output_size, sampling_ratio=ours.sampling_ratio
            ),
            out_channels=model['roi_head']['bbox_head']['in_channels'],
            featmap_strides=[ours.stride],
        )
