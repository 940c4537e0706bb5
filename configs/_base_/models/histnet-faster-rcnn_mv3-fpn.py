_base_ = 'mmdet::_base_/models/faster-rcnn_r50_fpn.py'
model = dict(
    type='HistFasterRCNN',
    precision='auto',
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        model_name='mobilenetv3_large_100.ra_in1k',
        out_indices=(3, 4),
        frozen_layers='blocks.3',
    ),
    neck=dict(in_channels=[112, 960], out_channels=160, num_outs=2),
    rpn_head=dict(
        in_channels=160,
        feat_channels=160,
        anchor_generator=dict(scales=[2, 4, 8], strides=[16, 32]),
    ),
    roi_head=dict(
        type='HistRoIHead',
        bbox_roi_extractor=dict(_delete_=True, type='MatmulRoIExtractor', stride=16, output_size=5),
        bbox_head=dict(in_channels=160, roi_feat_size=5, fc_out_channels=512, num_classes=20),
    ),
    train_cfg=dict(
        rpn_proposal=dict(nms_pre=300, max_per_img=300), rcnn=dict(sampler=dict(num=96))
    ),
    test_cfg=dict(
        rpn=dict(nms_pre=300, max_per_img=150), rcnn=dict(score_thr=0.01, report_stages=True)
    ),
)
