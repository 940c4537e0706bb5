_base_ = 'mmdet::_base_/models/faster-rcnn_r50_fpn.py'
model = dict(
    type='HistFasterRCNN',
    precision='auto',
    backbone=dict(
        _delete_=True, type='ConvolutionalVGG', depth=16, out_indices=(5,), frozen_layers='block2'
    ),
    neck=None,
    rpn_head=dict(
        in_channels=512,
        feat_channels=512,
        anchor_generator=dict(scales=[8, 16, 32], strides=[16]),
        loss_bbox=dict(type='SmoothL1Loss', beta=1 / 9),
    ),
    roi_head=dict(
        type='HistRoIHead',
        # The paper's 91k extra parameters fit a context as wide as the 21 classes.
        context=dict(standardize=False, out_channels=21),
        residual=False,
        prediction='mean',
        bbox_roi_extractor=dict(
            type='RoIPoolExtractor',
            roi_layer=dict(_delete_=True, output_size=7),
            out_channels=512,
            featmap_strides=[16],
        ),
        bbox_head=dict(
            _delete_=True,
            type='VGGBBoxHead',
            num_classes=20,
            bbox_coder=_base_.model.roi_head.bbox_head.bbox_coder,
            loss_bbox=dict(type='SmoothL1Loss', beta=1.0),
        ),
    ),
    train_cfg=dict(
        rpn_proposal=dict(nms_pre=12000, max_per_img=2000), rcnn=dict(sampler=dict(num=128))
    ),
    test_cfg=dict(
        rpn=dict(nms_pre=6000, max_per_img=300),
        rcnn=dict(nms=dict(iou_threshold=0.3), report_stages=True),
    ),
)
