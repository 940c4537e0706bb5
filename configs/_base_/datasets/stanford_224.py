_base_ = './siftflow_224.py'
train_dataloader = dict(dataset=dict(name='stanford'))
val_dataloader = dict(dataset=dict(name='stanford'))
test_dataloader = dict(dataset=dict(name='stanford'))
class_shares = [15, 14, 23, 6.9, 4.1, 23, 1.4, 14]
