# In the last phase every class weighs the same, as it does in per-class accuracy.
_base_ = './fcn-crf_dinov2-s_1xb8-1k_stanford-224x224.py'
balanced = dict(decode_head=dict(loss_decode=dict(class_weight=[1 / s for s in _base_.shares])))
phases = [_base_.phases[0], dict(_base_.phases[1], model=balanced)]
