# The control: the base alone, trained for as many steps.
_base_ = './histnet-faster-rcnn_tiny_scenes.py'
from histnet_mm import control_phases  # noqa: E402

model = dict(roi_head=dict(num_stages=1))
phases = control_phases(_base_.phases)
