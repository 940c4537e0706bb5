_base_ = './histnet-fcn-e2e_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(backbone=dict(frozen_layers='all'), decode_head=dict(num_convs=0, channels=1072))
