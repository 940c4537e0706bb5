_base_ = './histnet-fcn_r50-d8_1xb4-26k_voc12aug-512x512.py'
model = dict(
    neck=dict(type='HistogramNeck', in_channels=(256, 512, 1024, 2048), levels=(2, 3)),
    decode_head=dict(num_stages=1),
)
