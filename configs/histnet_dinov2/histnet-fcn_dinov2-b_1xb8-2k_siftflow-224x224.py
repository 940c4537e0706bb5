_base_ = [
    '../_base_/models/histnet-fcn_dinov2-b.py',
    '../_base_/datasets/siftflow_224.py',
    '../_base_/schedules/adamw_2k_dinov2.py',
    '../_base_/seg_runtime.py',
]
model = dict(
    decode_head=dict(loss_decode=dict(class_weight=[share**-0.25 for share in _base_.class_shares]))
)
