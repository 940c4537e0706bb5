_base_ = './histnet-faster-rcnn_r50-fpn_1xb2-36k_voc07.py'
model = dict(
    neck=[_base_.model.neck, dict(type='HistogramNeck', in_channels=[256] * 5)],
    roi_head=dict(num_stages=1),
)
