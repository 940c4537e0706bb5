# The paper's baseline: the base as it is before HistNet's phases.
_base_ = './histnet-fcn16s_vgg19_1xb10-140k_stanford-320x320.py'
model = dict(decode_head=dict(num_stages=1))
phases = [phase for phase in _base_.phases if phase['train'] == 'base']
