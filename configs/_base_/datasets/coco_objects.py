# Karpathy's train, val and test splits.
_base_ = './labels.py'
train_dataloader = dict(batch_size=100, dataset=dict(name='coco', labels='objects'))
val_dataloader = dict(dataset=dict(name='coco', labels='objects'))
test_dataloader = dict(dataset=dict(name='coco', labels='objects'))
