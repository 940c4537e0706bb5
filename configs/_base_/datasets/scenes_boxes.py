_base_ = './boxes.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='Resize', scale=(96, 96), keep_ratio=True),
    dict(type='PackDetInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(96, 96), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackDetInputs'),
]
train_dataloader = dict(
    batch_size=4,
    batch_sampler=None,
    num_workers=0,
    dataset=dict(name='scenes', pipeline=train_pipeline),
)
val_dataloader = dict(num_workers=0, dataset=dict(name='scenes', pipeline=test_pipeline))
test_dataloader = dict(num_workers=0, dataset=dict(name='scenes', pipeline=test_pipeline))
