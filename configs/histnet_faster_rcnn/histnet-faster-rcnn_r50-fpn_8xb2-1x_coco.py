_base_ = 'mmdet::faster_rcnn/faster-rcnn_r50_fpn_1x_coco.py'
custom_imports = dict(imports=['histnet_mm.det'])
runner_type = 'HistRunner'
model = dict(
    type='HistFasterRCNN',
    roi_head=dict(type='HistRoIHead'),
    test_cfg=dict(rcnn=dict(report_stages=True)),
)

prepared = dict(_delete_=True, type='PreparedDetDataset', name='coco')
train_dataloader = dict(dataset=dict(prepared, split='train', pipeline=_base_.train_pipeline))
val_dataloader = dict(
    dataset=dict(prepared, split='val', test_mode=True, pipeline=_base_.test_pipeline)
)
test_dataloader = val_dataloader
val_evaluator = dict(_delete_=True, type='StageMetric', metric=dict(type='CocoMetric'))
test_evaluator = val_evaluator
del prepared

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
