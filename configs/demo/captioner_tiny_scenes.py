_base_ = '../captioner/captioner-ma-ml_mv3_1xb100-2k_flickr8k.py'
convnets = dict(ml=dict(config='mlnet_tiny_scenes'), ma=dict(config='manet_tiny_scenes'))
model = dict(precision='fp32', embed_size=32, hidden_size=64, dropout=0, standardize=True, beams=3)
train_dataloader = dict(batch_size=32, dataset=dict(name='scenes'))
val_dataloader = dict(dataset=dict(name='scenes'))
test_dataloader = dict(dataset=dict(name='scenes'))
test_evaluator = dict(meteor=False)
optim_wrapper = dict(optimizer=dict(lr=2e-2))
train_cfg = dict(max_iters=200)
log_level = 'ERROR'
