# The control: the base alone, trained for as many steps.
_base_ = './histnet-fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(num_stages=1))
phases = [
    _base_.phases[0],
    dict(name='longer', train='all', train_cfg=dict(max_iters=1000), lr_scale=0.3),
]
