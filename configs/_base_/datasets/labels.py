# The loaders and metrics of a Convnet. A variant adds the name, and says which labels to learn.
train_dataloader = dict(
    batch_size=32,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    collate_fn=dict(type='default_collate'),
    dataset=dict(type='MultiLabelDataset', split='train', augment=True),
)
val_dataloader = dict(
    batch_size=16,
    sampler=dict(type='DefaultSampler', shuffle=False),
    collate_fn=dict(type='default_collate'),
    dataset=dict(type='MultiLabelDataset', split='val'),
)
test_dataloader = dict(val_dataloader, dataset=dict(type='MultiLabelDataset', split='test'))
val_evaluator = dict(type='MultiLabelMetric')
test_evaluator = val_evaluator
