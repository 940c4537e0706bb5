# The loaders and metrics of any prepared captions. A variant adds the name.
train_dataloader = dict(
    batch_size=100,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(type='CaptionDataset', split='train', pairs=True),
)
val_dataloader = dict(
    batch_size=100,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='CaptionDataset', split='val'),
)
test_dataloader = dict(val_dataloader, dataset=dict(type='CaptionDataset', split='test'))
val_evaluator = dict(type='CaptionMetric', meteor=False)
test_evaluator = dict(type='CaptionMetric')
