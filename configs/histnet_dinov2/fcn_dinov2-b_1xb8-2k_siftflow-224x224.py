# The control: the base alone, trained for as many steps.
_base_ = './histnet-fcn_dinov2-b_1xb8-2k_siftflow-224x224.py'
from histnet_mm import control_phases  # noqa: E402

model = dict(decode_head=dict(num_stages=1))
phases = control_phases(_base_.phases)
