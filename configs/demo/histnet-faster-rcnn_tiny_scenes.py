_base_ = [
    '../_base_/models/histnet-faster-rcnn_tiny.py',
    '../_base_/datasets/scenes_boxes.py',
    '../_base_/schedules/adamw_5k_det.py',
    '../_base_/det_runtime.py',
]
optim_wrapper = dict(optimizer=dict(lr=1e-2))
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=250)),
    dict(name='context', train='new', train_cfg=dict(max_iters=100)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=100), lr_scale=0.3),
]
log_level = 'ERROR'
