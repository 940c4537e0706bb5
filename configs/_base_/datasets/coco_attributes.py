# Karpathy's train, val and test splits.
_base_ = './labels.py'
train_dataloader = dict(batch_size=100, dataset=dict(name='coco', labels='attributes'))
val_dataloader = dict(dataset=dict(name='coco', labels='attributes'))
test_dataloader = dict(dataset=dict(name='coco', labels='attributes'))
