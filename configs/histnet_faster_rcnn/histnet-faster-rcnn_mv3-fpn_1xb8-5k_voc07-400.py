_base_ = [
    'mmdet::_base_/models/faster-rcnn_r50_fpn.py',
    '../_base_/datasets/voc2007_boxes.py',
    '../_base_/schedules/adamw_3k.py',
    '../_base_/det_runtime.py',
]
model = dict(
    type='HistFasterRCNN',
    precision='auto',
    backbone=dict(
        _delete_=True,
        type='TimmBackbone',
        model_name='mobilenetv3_large_100.ra_in1k',
        out_indices=(3, 4),
        frozen_layers=36,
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

train_pipeline = [
    _base_.load_image,
    _base_.load_boxes,
    dict(type='RandomResize', scale=(400, 400), ratio_range=(0.7, 1.25), keep_ratio=True),
    dict(type='RandomCrop', crop_size=(352, 320), allow_negative_crop=True),
    dict(type='FilterAnnotations', min_gt_bbox_wh=(4, 4), keep_empty=False),
    dict(type='RandomFlip', prob=0.5),
    _base_.pack,
]
test_pipeline = [
    _base_.load_image,
    dict(type='Resize', scale=(400, 400), keep_ratio=True),
    _base_.load_boxes,
    _base_.pack,
]
train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    batch_sampler=None,
    dataset=dict(split='train', pipeline=train_pipeline),
)
val_dataloader = dict(dataset=dict(split='val', pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

optim_wrapper = dict(
    optimizer=dict(lr=6e-4, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.4))),
)
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=3800)),
    dict(name='context', train='new', train_cfg=dict(max_iters=400)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=800), lr_scale=0.2),
]
