_base_ = [
    '../_base_/datasets/siftflow.py',
    '../_base_/schedules/adamw_3k.py',
    '../_base_/seg_runtime.py',
]
model = dict(
    type='HistEncoderDecoder',
    precision='auto',
    data_preprocessor=dict(
        type='SegDataPreProcessor',
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size=(256, 256),
    ),
    backbone=dict(
        type='TimmBackbone',
        model_name='resnet18.tv_in1k',
        out_indices=(4,),
        model_args=dict(output_stride=16),
        frozen_layers=5,
    ),
    decode_head=dict(
        type='HistFCNHead',
        in_channels=512,
        channels=128,
        num_convs=1,
        concat_input=False,
        num_classes=33,
        prediction='last',
        norm_cfg=dict(type='SyncBN'),
        loss_decode=dict(type='CrossEntropyLoss', avg_non_ignore=True),
    ),
    test_cfg=dict(mode='whole', report_stages=True),
)

# On a side that the stride does not divide, the last cells meet padding that no crop showed them.
test_pipeline, tta_pipeline = _base_.test_pipeline, _base_.tta_pipeline
test_pipeline.insert(2, dict(type='ResizeToMultiple', size_divisor=32))
tta_pipeline[1].transforms.insert(1, [test_pipeline[2]])
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
