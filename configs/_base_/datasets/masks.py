# The loaders and metrics of any prepared masks. A variant adds the name and the pipelines.
train_dataloader = dict(
    batch_size=8,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(type='PreparedSegDataset', split='train'),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='PreparedSegDataset', split='val'),
)
test_dataloader = dict(val_dataloader, dataset=dict(type='PreparedSegDataset', split='test'))
val_evaluator = dict(type='StageIoUMetric')
test_evaluator = val_evaluator
