_base_ = './histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256.py'
model = dict(decode_head=dict(context=dict(type='MeanScoreContext')))
