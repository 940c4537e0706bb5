_base_ = [
    '../_base_/models/histnet-faster-rcnn_r50-fpn.py',
    '../_base_/datasets/voc2007_boxes.py',
    '../_base_/schedules/stock_sgd_20k.py',
    '../_base_/det_runtime.py',
]
model = dict(roi_head=dict(bbox_head=dict(num_classes=20)))
# mmdet's rate for 16 images, scaled to this batch of 2.
optim_wrapper = dict(optimizer=dict(lr=0.00125, weight_decay=1e-4))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.001, end=500, by_epoch=False),
    dict(type='PolyLR', power=0.9, by_epoch=False),
]
phases = [
    dict(phase, train_cfg=dict(max_iters=steps))
    for phase, steps in zip(_base_.phases, (30000, 2000, 4000), strict=True)
]
