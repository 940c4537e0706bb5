_base_ = './scenes_objects.py'
train_dataloader = dict(dataset=dict(labels='attributes'))
val_dataloader = dict(dataset=dict(labels='attributes'))
test_dataloader = dict(dataset=dict(labels='attributes'))
