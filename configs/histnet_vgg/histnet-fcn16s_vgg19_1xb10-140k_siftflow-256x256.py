_base_ = [
    '../_base_/datasets/siftflow.py',
    '../_base_/schedules/paper_sgd.py',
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
    backbone=dict(type='ConvolutionalVGG', depth=19, out_indices=(4, 6)),
    decode_head=dict(
        type='HistFCNVGGHead',
        skip_channels=512,
        num_classes=33,
        dropout_ratio=0.5,
        loss_decode=dict(type='CrossEntropyLoss', avg_non_ignore=True),
        context=dict(standardize=False),
        residual=False,
    ),
    test_cfg=dict(mode='whole', report_stages=True),
)
fcn32s = dict(decode_head=dict(skip_channels=0))
phases = [dict(_base_.phases[0], name='base32s', model=fcn32s), *_base_.phases]

train_pipeline = [
    *_base_.load,
    dict(type='RandomResize', scale=(2048, 256), ratio_range=(0.9, 1.1), keep_ratio=True),
    dict(type='RandomRotate', prob=1.0, degree=8),
    dict(type='RandomCrop', crop_size=(256, 256)),
    dict(type='RandomFlip', prob=0.5),
    dict(type='PackSegInputs'),
]
train_dataloader = dict(
    batch_size=10, num_workers=2, dataset=dict(split='trainval', pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(split='test'))
