_base_ = '../histnet_faster_rcnn/histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400.py'
# Two small blocks at stride 4: a box sees 9 pixels beyond its edge, and no scenery.
model = dict(
    precision='fp32',
    backbone=dict(
        model_name='mobilenetv2_050', out_indices=(1,), pretrained=False, frozen_layers=0
    ),
    neck=None,
    rpn_head=dict(
        in_channels=16,
        feat_channels=16,
        anchor_generator=dict(scales=[3.3], ratios=[0.6], strides=[4]),
    ),
    roi_head=dict(
        prediction='last',
        num_voters=16,
        bbox_roi_extractor=dict(stride=4, output_size=3),
        bbox_head=dict(in_channels=16, roi_feat_size=3, fc_out_channels=64, num_classes=4),
    ),
    train_cfg=dict(
        rpn_proposal=dict(nms_pre=100, max_per_img=32),
        rcnn=dict(sampler=dict(num=24, pos_fraction=0.5)),
    ),
    test_cfg=dict(rpn=dict(nms_pre=100, max_per_img=32), rcnn=dict(nms=dict(iou_threshold=0.3))),
)
resize = dict(type='Resize', scale=(96, 96), keep_ratio=True)
dataset = dict(name='scenes', pipeline=[_base_.load_image, _base_.load_boxes, resize, _base_.pack])
train_dataloader = dict(batch_size=4, dataset=dataset)
test_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
optim_wrapper = dict(optimizer=dict(lr=1e-2))
phases = [
    dict(name='base', train='base', train_cfg=dict(max_iters=250)),
    dict(name='context', train='new', train_cfg=dict(max_iters=100)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=100), lr_scale=0.3),
]
log_level = 'ERROR'
