_base_ = './labels.py'
train_dataloader = dict(
    batch_size=16,
    num_workers=0,
    dataset=dict(name='scenes', labels='objects', size=96, augment=False),
)
val_dataloader = dict(num_workers=0, dataset=dict(name='scenes', labels='objects', size=96))
test_dataloader = dict(num_workers=0, dataset=dict(name='scenes', labels='objects', size=96))
