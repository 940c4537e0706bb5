# Two small blocks at stride 4: a box sees 9 pixels beyond its edge, and no scenery.
_base_ = 'mmdet::_base_/models/faster-rcnn_r50_fpn.py'
model = dict(
    type='HistFasterRCNN',
    precision='fp32',
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        model_name='mobilenetv2_050',
        out_indices=(1,),
        pretrained=False,
    ),
    neck=None,
    rpn_head=dict(
        in_channels=16,
        feat_channels=16,
        anchor_generator=dict(scales=[3.3], ratios=[0.6], strides=[4]),
    ),
    roi_head=dict(
        type='HistRoIHead',
        num_voters=16,
        bbox_roi_extractor=dict(_delete_=True, type='MatmulRoIExtractor', stride=4, output_size=3),
        bbox_head=dict(in_channels=16, roi_feat_size=3, fc_out_channels=64, num_classes=4),
    ),
    train_cfg=dict(
        rpn_proposal=dict(nms_pre=100, max_per_img=32),
        rcnn=dict(sampler=dict(num=24, pos_fraction=0.5)),
    ),
    test_cfg=dict(
        rpn=dict(nms_pre=100, max_per_img=32),
        rcnn=dict(score_thr=0.01, nms=dict(iou_threshold=0.3), report_stages=True),
    ),
)
