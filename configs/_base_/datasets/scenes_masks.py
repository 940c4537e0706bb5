_base_ = './masks.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
tta_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='Resize', scale=(2048, side), keep_ratio=True) for side in (96, 120)],
            [dict(type='RandomFlip', prob=prob) for prob in (0.0, 1.0)],
            [dict(type='LoadAnnotations')],
            [dict(type='PackSegInputs')],
        ],
    ),
]
train_dataloader = dict(
    batch_size=4, num_workers=0, dataset=dict(name='scenes', pipeline=train_pipeline)
)
val_dataloader = dict(num_workers=0, dataset=dict(name='scenes', pipeline=test_pipeline))
test_dataloader = dict(num_workers=0, dataset=dict(name='scenes', pipeline=test_pipeline))
