_base_ = './histnet-deeplab_vgg16_1xb10-100k_voc12aug-321x321.py'
model = dict(decode_head=dict(num_stages=1))
phases = _base_.phases[:1]
