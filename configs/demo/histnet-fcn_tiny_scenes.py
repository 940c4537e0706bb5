_base_ = [
    '../_base_/models/histnet-fcn_tiny.py',
    '../_base_/datasets/scenes_masks.py',
    '../_base_/schedules/adamw_3k.py',
    '../_base_/seg_runtime.py',
]
optim_wrapper = dict(optimizer=dict(lr=1e-2))
param_scheduler = [dict(type='PolyLR', by_epoch=False)]
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=150)),
    dict(name='context', train='new', train_cfg=dict(max_iters=100)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=100), lr_scale=0.5),
]
log_level = 'ERROR'
