_base_ = './histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256.py'
model = _base_.fcn32s
phases = _base_.phases[1:]
