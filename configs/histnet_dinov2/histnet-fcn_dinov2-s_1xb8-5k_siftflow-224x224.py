_base_ = './histnet-fcn_dinov2-s_1xb8-2k_siftflow-224x224.py'
model = dict(backbone=dict(frozen_layers='blocks.3.norm1'))  # nine blocks train
train_cfg = dict(val_interval=3500)
phases = [
    dict(phase, train_cfg=dict(max_iters=steps))
    for phase, steps in zip(_base_.phases, (3500, 500, 1000), strict=True)
]
