load_image, load_boxes = dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')
resize = dict(type='Resize', scale=(1000, 600), keep_ratio=True)
pack = dict(type='PackDetInputs')
train_dataloader = dict(
    batch_size=2,
    num_workers=2,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    batch_sampler=dict(type='AspectRatioBatchSampler'),
    dataset=dict(
        type='PreparedDetDataset',
        name='voc2007',
        split='trainval',
        pipeline=[load_image, load_boxes, resize, dict(type='RandomFlip', prob=0.5), pack],
    ),
)
test_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(
        type='PreparedDetDataset',
        name='voc2007',
        split='test',
        test_mode=True,
        pipeline=[load_image, resize, load_boxes, pack],
    ),
)
val_dataloader = test_dataloader
val_evaluator = dict(type='StageMetric', metric=dict(type='VOCMetric', eval_mode='11points'))
test_evaluator = val_evaluator
