optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=1e-2, momentum=0.9),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [dict(type='StepLR', step_size=20000, gamma=0.1, by_epoch=False)]
train_cfg = dict(type='IterBasedTrainLoop', max_iters=80000, val_interval=5000)
