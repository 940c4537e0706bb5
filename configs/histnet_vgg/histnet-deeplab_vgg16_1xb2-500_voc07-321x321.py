# The paper's model on a schedule that two cores can run: its convolutions are frozen below fc6.
_base_ = [
    '../_base_/models/histnet-deeplab_vgg16.py',
    '../_base_/datasets/voc2007_masks_paper.py',
    '../_base_/schedules/paper_sgd.py',
    '../_base_/seg_runtime.py',
]
model = dict(
    backbone=dict(frozen_layers='block5'),
    decode_head=dict(context=dict(standardize=True), residual=True, prediction='mean'),
)
optim_wrapper = dict(optimizer=dict(_delete_=True, type='AdamW', lr=3e-4, fused=True))
param_scheduler = [dict(type='PolyLR', by_epoch=False)]
val_cfg = None
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=350)),
    dict(name='context', train='new', train_cfg=dict(max_iters=75)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=75), lr_scale=0.2),
]
