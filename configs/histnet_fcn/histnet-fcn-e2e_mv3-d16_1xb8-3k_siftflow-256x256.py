# The stage trains with the base from the first step, as the context of GCNet or PSPNet does.
_base_ = './fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(num_stages=2, fusion='scale_shift', context=dict(levels=(1, 2))))
phases = [dict(_base_.phases[0], name='joint', train='all'), _base_.phases[1]]
