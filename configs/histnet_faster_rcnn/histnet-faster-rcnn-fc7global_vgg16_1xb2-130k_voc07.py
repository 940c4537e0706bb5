_base_ = './histnet-faster-rcnn_vgg16_1xb2-130k_voc07.py'
model = dict(roi_head=dict(context=dict(type='MeanFeatureContext')))
