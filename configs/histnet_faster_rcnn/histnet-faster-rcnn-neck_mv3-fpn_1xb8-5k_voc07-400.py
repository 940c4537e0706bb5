_base_ = './histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400.py'
model = dict(
    neck=[_base_.model.neck, dict(type='HistogramNeck', in_channels=(160, 160))],
    roi_head=dict(num_stages=1),
)
