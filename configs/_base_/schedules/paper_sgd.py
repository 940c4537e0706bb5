# The paper gives the optimiser, the rate and its step. The lengths of the phases are ours.
optim_wrapper = dict(type='OptimWrapper', optimizer=dict(type='SGD', lr=1e-2, momentum=0.9))
param_scheduler = [dict(type='StepLR', step_size=20000, gamma=0.1, by_epoch=False)]
train_cfg = dict(type='SkippingTrainLoop', val_interval=5000)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=40000)),
    dict(name='context', train='new', train_cfg=dict(max_iters=20000)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=40000)),
]
