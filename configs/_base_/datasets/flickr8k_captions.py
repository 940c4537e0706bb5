_base_ = './captions.py'
train_dataloader = dict(dataset=dict(name='flickr8k'))
val_dataloader = dict(dataset=dict(name='flickr8k'))
test_dataloader = dict(dataset=dict(name='flickr8k'))
