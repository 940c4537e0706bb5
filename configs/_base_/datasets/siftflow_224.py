# For a transformer. Images are enlarged, so that a 14 px patch covers less of them.
_base_ = './masks.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='RandomResize', scale=(2048, 256), ratio_range=(0.9, 1.5), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(224, 224)),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(2048, 336), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
tta_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='Resize', scale=(2048, side), keep_ratio=True) for side in (252, 336, 420)],
            [dict(type='RandomFlip', prob=prob) for prob in (0.0, 1.0)],
            [dict(type='LoadAnnotations')],
            [dict(type='PackSegInputs')],
        ],
    ),
]
train_dataloader = dict(dataset=dict(name='siftflow', pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(name='siftflow', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='siftflow', pipeline=test_pipeline))

# Each class's percentage of the labelled training pixels.
class_shares = [
    0.082, 0.11, 0.00098, 0.04, 0.21, 20, 0.019, 1.2, 0.0024, 0.079, 0.44, 0.4, 0.17, 2.9, 2.2,
    0.00077, 13, 0.16, 1.5, 0.026, 1.6, 7.5, 0.99, 1.1, 5.7, 0.96, 0.07, 27, 0.071, 0.049, 0.0086,
    12, 0.87,
]  # fmt: skip
