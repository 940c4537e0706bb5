# A rival: mmseg's head with the fused loss, on the control's schedule.
_base_ = [
    '../_base_/models/segmentor_mv3-d16.py',
    '../_base_/datasets/siftflow.py',
    '../_base_/schedules/adamw_3k_mv3.py',
    '../_base_/seg_runtime.py',
]
from histnet_mm import control_phases  # noqa: E402

model = dict(decode_head=dict(type='FusedEncHead', channels=128, add_lateral=True))
phases = control_phases(_base_.phases)
