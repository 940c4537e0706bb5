# mmseg's VOC pipeline without its Pad step, which would hide the padding from the histogram.
_base_ = './masks.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='RandomResize', scale=(2048, 512), ratio_range=(0.5, 2.0), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(512, 512), cat_max_ratio=0.75),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PhotoMetricDistortion'),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(2048, 512), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
tta_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(
        type='TestTimeAug',
        transforms=[
            [dict(type='Resize', scale=(2048, side), keep_ratio=True) for side in (384, 512, 640)],
            [dict(type='RandomFlip', prob=prob) for prob in (0.0, 1.0)],
            [dict(type='LoadAnnotations')],
            [dict(type='PackSegInputs')],
        ],
    ),
]
# VOC 2012's val split is tested on, so a twentieth of train is held out for validation.
train_dataloader = dict(
    batch_size=4,
    dataset=dict(name='voc2012', split='train.rest', needs_sbd=True, pipeline=train_pipeline),
)
val_dataloader = dict(dataset=dict(name='voc2012', split='train.held', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='voc2012', split='val', pipeline=test_pipeline))
