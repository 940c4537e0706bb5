# The paper augments nothing on VOC: the crop only makes a batch.
_base_ = './masks.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='RandomCrop', crop_size=(321, 321)),
    dict(type='PackSegInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='PackSegInputs'),
]
tta_pipeline = None
# VOC 2012's val split is tested on, so a twentieth of train is held out for validation.
train_dataloader = dict(
    batch_size=10,
    dataset=dict(name='voc2012', split='train.rest', needs_sbd=True, pipeline=train_pipeline),
)
val_dataloader = dict(dataset=dict(name='voc2012', split='train.held', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='voc2012', split='val', pipeline=test_pipeline))
