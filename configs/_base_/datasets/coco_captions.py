# Karpathy's train, val and test splits.
_base_ = './captions.py'
train_dataloader = dict(dataset=dict(name='coco'))
val_dataloader = dict(dataset=dict(name='coco'))
test_dataloader = dict(dataset=dict(name='coco'))
