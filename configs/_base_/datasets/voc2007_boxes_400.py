# Small images and crops, for a detector that trains on a CPU.
_base_ = './boxes.py'
train_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations'),
    dict(type='RandomResize', scale=(400, 400), ratio_range=(0.7, 1.25), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(352, 320), allow_negative_crop=True),
    dict(type='FilterAnnotations', min_gt_bbox_wh=(4, 4), keep_empty=False),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackDetInputs'),
]
test_pipeline = [
    dict(type='LoadImageFromFile'),
    dict(type='Resize', scale=(400, 400), keep_ratio=True),
    dict(type='LoadAnnotations'),
    dict(type='PackDetInputs'),
]
train_dataloader = dict(
    batch_size=8, batch_sampler=None, dataset=dict(name='voc2007', pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(name='voc2007', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(name='voc2007', pipeline=test_pipeline))
