_base_ = './adamw_3k.py'
optim_wrapper = dict(
    optimizer=dict(lr=6e-4, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.4))),
)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=3800)),
    dict(name='context', train='new', train_cfg=dict(max_iters=400)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=800), lr_scale=0.2),
]
