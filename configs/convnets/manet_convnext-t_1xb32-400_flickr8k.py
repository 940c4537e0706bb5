_base_ = [
    '../_base_/models/convnet_convnext-t.py',
    '../_base_/datasets/flickr8k_attributes.py',
    '../_base_/schedules/convnet_adamw_convnext.py',
    '../_base_/caption_runtime.py',
]
model = dict(frozen_layers='stages.3.blocks.1')
train_cfg = dict(max_iters=400)
