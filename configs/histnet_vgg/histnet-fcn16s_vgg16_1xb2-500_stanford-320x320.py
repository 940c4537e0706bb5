# The paper's model on a schedule that two cores can run: its first ten layers are frozen.
_base_ = './histnet-fcn16s_vgg16_1xb10-140k_stanford-320x320.py'
model = dict(backbone=dict(frozen_layers='block4'))
train_dataloader = dict(batch_size=2)
optim_wrapper = dict(
    optimizer=dict(lr=3e-3, fused=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))),
)
param_scheduler = [dict(type='PolyLR', by_epoch=False)]
phases = [
    dict(phase, train_cfg=dict(max_iters=steps))
    for phase, steps in zip(_base_.phases, (150, 100, 150, 100), strict=True)
]
