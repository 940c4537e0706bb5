_base_ = './adamw_3k.py'
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.06))))
train_cfg = dict(val_interval=1500)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=1500)),
    dict(name='context', train='new', train_cfg=dict(max_iters=200)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=300), lr_scale=0.3),
]
