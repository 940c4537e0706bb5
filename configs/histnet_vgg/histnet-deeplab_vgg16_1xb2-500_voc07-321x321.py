# The paper's model on a schedule that two cores can run: its convolutions are frozen below fc6.
_base_ = './histnet-deeplab_vgg16_1xb10-100k_voc12aug-321x321.py'
model = dict(
    backbone=dict(frozen_layers=13), decode_head=dict(context=dict(standardize=True), residual=True)
)
train_dataloader = dict(batch_size=2, num_workers=0, dataset=dict(name='voc2007'))
val_dataloader = dict(dataset=dict(name='voc2007'))
test_dataloader = val_dataloader
optim_wrapper = dict(optimizer=dict(_delete_=True, type='AdamW', lr=3e-4, fused=True))
param_scheduler = [dict(type='PolyLR', by_epoch=False)]
no_validation = dict(val_dataloader=None, val_cfg=None, val_evaluator=None)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=350), **no_validation),
    dict(name='context', train='new', train_cfg=dict(max_iters=75), **no_validation),
    dict(name='joint', train='all', train_cfg=dict(max_iters=75), lr_scale=0.2),
]
