# mmseg's VOC pipeline without its Pad step, which would hide the padding from the histogram.
_base_ = './siftflow.py'
resize = dict(type='Resize', scale=(2048, 512), keep_ratio=True)
pack = dict(type='PackSegInputs')
train_pipeline = [
    *_base_.load,
    dict(type='RandomResize', scale=(2048, 512), ratio_range=(0.5, 2.0), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(512, 512), cat_max_ratio=0.75),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PhotoMetricDistortion'),
    pack,
]
test_pipeline = [_base_.load[0], resize, _base_.load[1], pack]
tta_pipeline = _base_.tta_pipeline
tta_pipeline[1]['transforms'][0] = [dict(resize, scale=(2048, side)) for side in (384, 512, 640)]
train_dataloader = dict(
    batch_size=4, num_workers=4, dataset=dict(name='voc2012', pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(name='voc2012', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='voc2012', split='val', pipeline=test_pipeline))
