# The control: the base alone, trained for as many steps.
_base_ = './histnet-fcn_dinov2-b_1xb8-2k_siftflow-224x224.py'
model = dict(decode_head=dict(num_stages=1))
phases = [
    _base_.phases[0],
    dict(name='longer', train='all', train_cfg=dict(max_iters=500), lr_scale=0.3),
]
