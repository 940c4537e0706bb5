_base_ = '../histnet_fcn/histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256.py'
# ResNet's first convolution and one more: each pixel sees 11 x 11 pixels, and no scenery.
model = dict(
    precision='fp32',
    data_preprocessor=dict(size=(96, 96)),
    backbone=dict(out_indices=(0,), pretrained=False, frozen_layers=0),
    decode_head=dict(in_channels=64, channels=16, num_classes=5, dropout_ratio=0),
)
dataset = dict(name='scenes', pipeline=[*_base_.load, dict(type='PackSegInputs')])
train_dataloader = dict(batch_size=4, dataset=dataset)
test_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
optim_wrapper = dict(optimizer=dict(lr=1e-2))
param_scheduler = [dict(type='PolyLR', by_epoch=False)]
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=150)),
    dict(name='context', train='new', train_cfg=dict(max_iters=100)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=100), lr_scale=0.5),
]
log_level = 'ERROR'
