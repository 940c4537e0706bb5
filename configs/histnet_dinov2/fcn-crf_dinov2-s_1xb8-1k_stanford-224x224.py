_base_ = './fcn_dinov2-s_1xb8-1k_stanford-224x224.py'
model = dict(test_cfg=dict(crf=dict()))
