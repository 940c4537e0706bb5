_base_ = './labels.py'
train_dataloader = dict(dataset=dict(name='voc2007', labels='objects'))
val_dataloader = dict(dataset=dict(name='voc2007', labels='objects'))
test_dataloader = dict(dataset=dict(name='voc2007', labels='objects'))
