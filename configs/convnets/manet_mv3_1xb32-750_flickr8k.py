_base_ = [
    '../_base_/models/convnet_mv3.py',
    '../_base_/datasets/flickr8k_attributes.py',
    '../_base_/schedules/convnet_adamw_300.py',
    '../_base_/caption_runtime.py',
]
model = dict(frozen_layers='blocks.5.0')
train_cfg = dict(max_iters=750)
