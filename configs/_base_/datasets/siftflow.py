load = [dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')]
train_pipeline = [
    *load,
    dict(type='RandomResize', scale=(2048, 256), ratio_range=(0.9, 1.3), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(256, 256)),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    load[0],
    dict(type='Resize', scale=(2048, 256), keep_ratio=True),
    load[1],
    dict(type='PackSegInputs'),
]
tta_pipeline = [
    load[0],
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='Resize', scale=(2048, side), keep_ratio=True) for side in (256, 320)],
            [dict(type='RandomFlip', prob=prob) for prob in (0.0, 1.0)],
            [load[1]],
            [dict(type='PackSegInputs')],
        ],
    ),
]
train_dataloader = dict(
    batch_size=8,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(
        type='PreparedSegDataset', name='siftflow', split='train', pipeline=train_pipeline
    ),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='PreparedSegDataset', name='siftflow', split='val', pipeline=test_pipeline),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader['dataset'], split='test'))
val_evaluator = dict(type='StageIoUMetric')
test_evaluator = val_evaluator
