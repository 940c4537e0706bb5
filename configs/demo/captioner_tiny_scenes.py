_base_ = [
    '../_base_/models/captioner_tiny.py',
    '../_base_/datasets/scenes_captions.py',
    '../_base_/schedules/captioner_adamw_2k.py',
    '../_base_/caption_runtime.py',
]
optim_wrapper = dict(optimizer=dict(lr=2e-2))
train_cfg = dict(max_iters=200)
log_level = 'ERROR'
