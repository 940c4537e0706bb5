_base_ = './histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400.py'
model = dict(roi_head=dict(prediction='mean'))
