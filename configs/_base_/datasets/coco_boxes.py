_base_ = './boxes.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='Resize', scale=(1333, 800), keep_ratio=True),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackDetInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(1333, 800), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackDetInputs'),
]
# COCO's val split is tested on, so some of train is held out for validation.
train_dataloader = dict(
    sampler=dict(type='DefaultSampler'),
    dataset=dict(name='coco', split='train.rest', pipeline=train_pipeline),
)
val_dataloader = dict(dataset=dict(name='coco', split='train.held', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='coco', split='val', pipeline=test_pipeline))
val_evaluator = dict(metric=dict(_delete_=True, type='CocoMetric'))
test_evaluator = dict(metric=dict(_delete_=True, type='CocoMetric'))
