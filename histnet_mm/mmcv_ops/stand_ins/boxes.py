"""NMS and RoIAlign, on torchvision's kernels.

RoIPool is left out on purpose: torchvision rounds a box to whole cells and mmcv does not.
"""

import torch
import torchvision
from torch import Tensor

from histnet_mm.errors import InputError
from histnet_mm.mmcv_ops.stand_ins.precision import widened

AVERAGE = 1  # mmcv's code for pool_mode='avg'


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    """Return the kept indices, best first. With ``offset`` 1, a box includes its last pixel."""
    boxes, scores = widened(boxes, scores)
    if offset:
        boxes = torch.cat([boxes[:, :2], boxes[:, 2:] + offset], dim=1)
    return torchvision.ops.nms(boxes, scores, iou_threshold)


def roi_align_forward(
    features: Tensor,
    rois: Tensor,
    output: Tensor,
    *_argmax: Tensor,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    if pool_mode != AVERAGE:
        raise InputError(
            "RoIAlign's pool_mode='max' needs mmcv's compiled op. Build it with: histnet-mm setup"
        )
    options = spatial_scale, aligned_height, aligned_width, sampling_ratio, aligned
    output.copy_(torch.ops.torchvision.roi_align(*widened(features, rois), *options))


def roi_align_backward(
    grad_output: Tensor,
    rois: Tensor,
    _argmax_y: Tensor,
    _argmax_x: Tensor,
    grad_features: Tensor,
    *,
    aligned_height: int,
    aligned_width: int,
    spatial_scale: float,
    sampling_ratio: int,
    pool_mode: int,
    aligned: bool,
) -> None:
    # The public way to this kernel is through autograd, which would run the forward pass again.
    sizes = aligned_height, aligned_width, *grad_features.shape
    grad = torch.ops.torchvision._roi_align_backward(
        *widened(grad_output, rois), spatial_scale, *sizes, sampling_ratio, aligned
    )
    grad_features.copy_(grad)
