_base_ = './histnet-fcn_dinov2-s_1xb8-2k_siftflow-224x224.py'
shares = [15, 14, 23, 6.9, 4.1, 23, 1.4, 14]
model = dict(
    decode_head=dict(num_classes=8, loss_decode=dict(class_weight=[s**-0.25 for s in shares]))
)
train_dataloader = dict(dataset=dict(name='stanford'))
val_dataloader = dict(dataset=dict(name='stanford'))
test_dataloader = dict(dataset=dict(name='stanford'))
phases = [
    dict(phase, train_cfg=dict(max_iters=steps))
    for phase, steps in zip(_base_.phases, (700, 100, 200), strict=True)
]
