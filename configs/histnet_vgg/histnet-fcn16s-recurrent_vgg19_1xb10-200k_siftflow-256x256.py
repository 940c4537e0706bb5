_base_ = './histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256.py'
model = dict(decode_head=dict(num_stages=3))
# The third stage joins a trained two-stage model.
phases = [
    *_base_.phases[:2],
    *(dict(phase, model=dict(decode_head=dict(num_stages=2))) for phase in _base_.phases[2:]),
    *(dict(phase, name=phase['name'] + '3') for phase in _base_.phases[2:]),
]
