_base_ = './histnet-fcn_dinov2-b_1xb8-2k_siftflow-224x224.py'
model = dict(test_cfg=dict(crf=dict()))
