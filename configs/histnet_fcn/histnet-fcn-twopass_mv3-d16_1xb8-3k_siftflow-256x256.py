_base_ = './histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(test_cfg=dict(mode='slide', crop_size=(160, 160), stride=(96, 96)))
