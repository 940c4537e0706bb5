"""mmcv's compiled functions in terms of torch and torchvision, under their names and signatures.

Like the originals, most write their results into tensors that mmcv's Python code has allocated.
Unlike them, they take any memory layout, and compute half types in fp32.
"""

from collections.abc import Callable
from typing import Any

from histnet_mm.mmcv_ops.stand_ins import attention, boxes, convolution, focal_loss

STAND_INS: dict[str, Callable[..., Any]] = dict(
    nms=boxes.nms,
    roi_align_forward=boxes.roi_align_forward,
    roi_align_backward=boxes.roi_align_backward,
    sigmoid_focal_loss_forward=focal_loss.forward,
    sigmoid_focal_loss_backward=focal_loss.backward,
    deform_conv_forward=convolution.forward,
    deform_conv_backward_input=convolution.backward_input,
    deform_conv_backward_parameters=convolution.backward_parameters,
    modulated_deform_conv_forward=convolution.modulated_forward,
    modulated_deform_conv_backward=convolution.modulated_backward,
    ms_deform_attn_forward=attention.forward,
    ms_deform_attn_backward=attention.backward,
    get_compiler_version=lambda: 'n/a',  # collect_env asks for these two
    get_compiling_cuda_version=lambda: 'n/a',
)
