_base_ = [
    '../_base_/models/convnet_tiny.py',
    '../_base_/datasets/scenes_objects.py',
    '../_base_/schedules/convnet_adamw_300.py',
    '../_base_/caption_runtime.py',
]
optim_wrapper = dict(optimizer=dict(lr=1e-2), paramwise_cfg=None)
train_cfg = dict(max_iters=50)
log_level = 'ERROR'
