# The loaders and metrics of any prepared boxes. A variant adds the name and the pipelines.
train_dataloader = dict(
    batch_size=2,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    batch_sampler=dict(type='AspectRatioBatchSampler'),
    dataset=dict(type='PreparedDetDataset', split='train'),
)
val_dataloader = dict(
    batch_size=1,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='PreparedDetDataset', split='val', test_mode=True),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader['dataset'], split='test'))
val_evaluator = dict(type='StageMetric', metric=dict(type='VOCMetric', eval_mode='11points'))
test_evaluator = val_evaluator
