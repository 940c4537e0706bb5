_base_ = './fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(type='TiledGCHead'))
del _base_.model.decode_head.num_convs
del _base_.model.decode_head.num_stages
del _base_.model.decode_head.prediction
