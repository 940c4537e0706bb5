_base_ = './captions.py'
train_dataloader = dict(batch_size=32, num_workers=0, dataset=dict(name='scenes'))
val_dataloader = dict(num_workers=0, dataset=dict(name='scenes'))
test_dataloader = dict(num_workers=0, dataset=dict(name='scenes'))
test_evaluator = dict(meteor=False)
