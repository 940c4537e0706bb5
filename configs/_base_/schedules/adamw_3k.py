optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='AdamW', lr=1e-3, weight_decay=0.01, fused=True),
    paramwise_cfg=dict(
        custom_keys={
            'backbone': dict(lr_mult=0.2),
            'encoder.histogram': dict(lr_mult=0.1, decay_mult=0),
        }
    ),
)
param_scheduler = [
    dict(type='LinearLR', start_factor=0.1, end=50, by_epoch=False),
    dict(type='PolyLR', power=0.9, by_epoch=False),
]
train_cfg = dict(type='SkippingTrainLoop', val_interval=1000)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=2000)),
    dict(name='context', train='new', train_cfg=dict(max_iters=400)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=600), lr_scale=0.3),
]
