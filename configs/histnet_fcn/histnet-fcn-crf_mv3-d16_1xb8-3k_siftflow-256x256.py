_base_ = './histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(test_cfg=dict(crf=dict(appearance_spread=60, smooth_weight=1)))
