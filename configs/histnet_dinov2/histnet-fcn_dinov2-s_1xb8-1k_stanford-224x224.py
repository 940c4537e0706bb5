_base_ = [
    '../_base_/models/histnet-fcn_dinov2-s.py',
    '../_base_/datasets/stanford_224.py',
    '../_base_/schedules/adamw_2k_dinov2.py',
    '../_base_/seg_runtime.py',
]
model = dict(
    decode_head=dict(
        num_classes=8,
        loss_decode=dict(class_weight=[share**-0.25 for share in _base_.class_shares]),
    )
)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=700)),
    dict(name='context', train='new', train_cfg=dict(max_iters=100)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=200), lr_scale=0.3),
]
