_base_ = './histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(num_stages=3))
# The third stage joins a trained two-stage model. The steps add up as for two stages.
two_stages = dict(decode_head=dict(num_stages=2))
phases = [
    _base_.phases[0],
    dict(name='context', train='new', train_cfg=dict(max_iters=200), model=two_stages),
    dict(name='joint', train='all', train_cfg=dict(max_iters=300), lr_scale=0.3, model=two_stages),
    dict(name='context3', train='new', train_cfg=dict(max_iters=200)),
    dict(name='joint3', train='all', train_cfg=dict(max_iters=300), lr_scale=0.3),
]
del two_stages
