_base_ = './mlnet_vgg16_1xb100-50k_coco.py'
model = dict(model_name='mobilenetv3_large_100.ra_in1k', frozen_layers=51)
train_dataloader = dict(batch_size=32, num_workers=0, dataset=dict(name='voc2007'))
val_dataloader = dict(dataset=dict(name='voc2007'))
test_dataloader = dict(dataset=dict(name='voc2007'))
optim_wrapper = dict(
    _delete_=True,
    type='OptimWrapper',
    optimizer=dict(type='AdamW', lr=2e-3, weight_decay=0.05, fused=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.05))),
)
param_scheduler = [
    dict(type='LinearLR', start_factor=0.1, end=20, by_epoch=False),
    dict(type='PolyLR', by_epoch=False),
]
train_cfg = dict(max_iters=300)
