_base_ = './boxes.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='Resize', scale=(1000, 600), keep_ratio=True),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackDetInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(1000, 600), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackDetInputs'),
]
# The custom is to train on trainval, so a twentieth of it is held out for validation.
train_dataloader = dict(
    dataset=dict(name='voc2007', split='trainval.rest', pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(name='voc2007', split='trainval.held', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='voc2007', pipeline=test_pipeline))
