_base_ = [
    '../_base_/models/histnet-faster-rcnn_r50-fpn.py',
    '../_base_/datasets/coco_boxes.py',
    'mmdet::_base_/schedules/schedule_1x.py',
    'mmdet::_base_/default_runtime.py',
]
custom_imports = dict(imports=['histnet_mm.det'])
runner_type = 'HistRunner'
# The rates are for 16 images, and follow the batch that the run really has.
auto_scale_lr = dict(enable=True)

one_epoch = dict(
    train_cfg=dict(max_epochs=1),
    param_scheduler=[dict(type='PolyLR', convert_to_iter_based=True, end=1)],
)
adamw = dict(optimizer=dict(_delete_=True, type='AdamW', lr=1e-3))
phases = [
    dict(name='base', train='base'),
    dict(name='context', train='new', optim_wrapper=adamw, **one_epoch),
    dict(name='joint', train='all', lr_scale=0.02, **one_epoch),
]
del adamw, one_epoch
