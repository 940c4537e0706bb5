# The last block is fine-tuned, but its layer scale keeps ImageNet's values.
_base_ = './convnet_adamw_300.py'
optim_wrapper = dict(paramwise_cfg=dict(custom_keys={'stages.3.blocks.2.gamma': dict(lr_mult=0)}))
