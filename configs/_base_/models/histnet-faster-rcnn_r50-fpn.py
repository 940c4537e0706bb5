_base_ = 'mmdet::_base_/models/faster-rcnn_r50_fpn.py'
model = dict(
    type='HistFasterRCNN',
    roi_head=dict(type='HistRoIHead'),
    test_cfg=dict(rcnn=dict(report_stages=True)),
)
