_base_ = './mlnet_tiny_scenes.py'
dataset = dict(labels='attributes')
train_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
test_dataloader = dict(dataset=dataset)
