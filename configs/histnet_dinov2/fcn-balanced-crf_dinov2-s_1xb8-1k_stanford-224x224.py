# In the last phase every class weighs the same, as it does in per-class accuracy.
_base_ = './fcn-crf_dinov2-s_1xb8-1k_stanford-224x224.py'
phases = _base_.phases
phases[-1].model = dict(
    decode_head=dict(loss_decode=dict(class_weight=[1 / share for share in _base_.class_shares]))
)
