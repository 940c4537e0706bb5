_base_ = './histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(prediction='mean'))
