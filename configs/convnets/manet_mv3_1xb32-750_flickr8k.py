_base_ = './mlnet_mv3_1xb32-300_voc07.py'
dataset = dict(name='flickr8k', labels='attributes')
train_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
test_dataloader = dict(dataset=dataset)
train_cfg = dict(max_iters=750)
