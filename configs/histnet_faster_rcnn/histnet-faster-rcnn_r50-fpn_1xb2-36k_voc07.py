_base_ = [
    'mmdet::_base_/models/faster-rcnn_r50_fpn.py',
    '../_base_/datasets/voc2007_boxes.py',
    '../_base_/schedules/stock_sgd_20k.py',
    '../_base_/det_runtime.py',
]
model = dict(
    type='HistFasterRCNN',
    roi_head=dict(type='HistRoIHead', bbox_head=dict(num_classes=20)),
    test_cfg=dict(rcnn=dict(report_stages=True)),
)
# mmdet's rate for 16 images, scaled to this batch of 2.
optim_wrapper = dict(optimizer=dict(lr=0.00125, weight_decay=1e-4))
param_scheduler = [
    dict(type='LinearLR', start_factor=0.001, end=500, by_epoch=False),
    dict(type='PolyLR', power=0.9, by_epoch=False),
]
_base_.phases[0].train_cfg.max_iters = 30000
