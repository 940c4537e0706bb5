# The paper's baseline: the base as it is before HistNet's phases.
_base_ = './histnet-deeplab_vgg16_1xb10-100k_voc12aug-321x321.py'
model = dict(decode_head=dict(num_stages=1))
phases = [phase for phase in _base_.phases if phase['train'] == 'base']
