# 1e-2 for the output layer, 1e-3 for fc6 and fc7, 1e-4 for the convolutions.
optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=1e-2, momentum=0.9, weight_decay=1e-4),
    paramwise_cfg=dict(
        custom_keys={'backbone': dict(lr_mult=0.01), 'net.pre_logits': dict(lr_mult=0.1)}
    ),
)
param_scheduler = [dict(type='StepLR', step_size=20000, gamma=0.1, by_epoch=False)]
train_cfg = dict(type='IterBasedTrainLoop', max_iters=50000, val_interval=5000)
