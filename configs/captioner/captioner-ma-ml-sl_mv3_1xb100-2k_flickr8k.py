_base_ = './captioner-ma-ml-sl_vgg16_1xb100-80k_coco.py'
convnets = dict(
    sl=dict(config='slnet_mv3'),
    ml=dict(config='mlnet_mv3_1xb32-300_voc07'),
    ma=dict(config='manet_mv3_1xb32-750_flickr8k'),
    direct=dict(config='manet_mv3_1xb32-750_flickr8k'),
)
model = dict(embed_size=256, hidden_size=384, dropout=0.3)
train_dataloader = dict(dataset=dict(name='flickr8k'))
val_dataloader = dict(dataset=dict(name='flickr8k'))
test_dataloader = dict(dataset=dict(name='flickr8k'))
optim_wrapper = dict(
    optimizer=dict(_delete_=True, type='AdamW', lr=3e-3, weight_decay=0.1, fused=True)
)
param_scheduler = [
    dict(type='LinearLR', start_factor=0.1, end=50, by_epoch=False),
    dict(type='PolyLR', by_epoch=False),
]
train_cfg = dict(max_iters=2000, val_interval=1000)
