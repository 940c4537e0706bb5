_base_ = './mlnet_mv3_1xb32-300_voc07.py'
model = dict(model_name='convnext_tiny.fb_in22k_ft_in1k', frozen_layers=55)
train_cfg = dict(max_iters=100)
