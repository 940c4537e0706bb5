_base_ = './histnet-fcn32s_vgg19_1xb10-100k_siftflow-256x256.py'
model = dict(backbone=dict(depth=16))
