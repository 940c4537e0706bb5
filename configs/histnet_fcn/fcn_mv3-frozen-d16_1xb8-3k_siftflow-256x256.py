# The control: the base alone, trained for as many steps.
_base_ = './histnet-fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256.py'
from histnet_mm import control_phases  # noqa: E402

model = dict(decode_head=dict(num_stages=1))
phases = control_phases(_base_.phases)
