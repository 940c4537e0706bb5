# mmseg's 20k schedule for the base, and 6k more steps for HistNet.
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=0.01, momentum=0.9, weight_decay=0.0005),
    paramwise_cfg=dict(custom_keys={'encoder.histogram': dict(lr_mult=0.1, decay_mult=0)}),
)
param_scheduler = [dict(type='PolyLR', eta_min=1e-4, power=0.9, by_epoch=False)]
train_cfg = dict(type='SkippingTrainLoop', val_interval=2000)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=20000)),
    dict(
        name='context',
        train='new',
        train_cfg=dict(max_iters=2000),
        optim_wrapper=dict(optimizer=dict(_delete_=True, type='AdamW', lr=1e-3, weight_decay=0.01)),
    ),
    dict(name='joint', train='all', train_cfg=dict(max_iters=4000), lr_scale=0.1),
]
