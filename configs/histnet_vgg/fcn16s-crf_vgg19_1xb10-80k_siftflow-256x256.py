_base_ = './fcn16s_vgg19_1xb10-80k_siftflow-256x256.py'
model = dict(test_cfg=dict(crf=dict()))
