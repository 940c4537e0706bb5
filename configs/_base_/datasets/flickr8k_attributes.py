_base_ = './labels.py'
train_dataloader = dict(dataset=dict(name='flickr8k', labels='attributes'))
val_dataloader = dict(dataset=dict(name='flickr8k', labels='attributes'))
test_dataloader = dict(dataset=dict(name='flickr8k', labels='attributes'))
