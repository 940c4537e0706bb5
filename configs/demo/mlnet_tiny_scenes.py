_base_ = '../convnets/mlnet_mv3_1xb32-300_voc07.py'
model = dict(model_name='test_resnet', size=96, precision='fp32', pretrained=False, frozen_layers=0)
dataset = dict(name='scenes', size=96, augment=False)
train_dataloader = dict(batch_size=16, dataset=dataset)
val_dataloader = dict(dataset=dataset)
test_dataloader = dict(dataset=dataset)
optim_wrapper = dict(optimizer=dict(lr=1e-2), paramwise_cfg=None)
train_cfg = dict(max_iters=50)
log_level = 'ERROR'
