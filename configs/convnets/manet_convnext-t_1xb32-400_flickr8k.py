_base_ = './manet_mv3_1xb32-750_flickr8k.py'
model = dict(model_name='convnext_tiny.fb_in22k_ft_in1k', frozen_layers=55)
train_cfg = dict(max_iters=400)
