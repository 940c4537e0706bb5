_base_ = './histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(
    neck=dict(type='HistogramNeck', in_channels=(112, 960)), decode_head=dict(num_stages=1)
)
