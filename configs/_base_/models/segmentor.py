# What all our own segmentors share. A model adds its backbone and its head's type and sizes.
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
    decode_head=dict(
        num_classes=33, loss_decode=dict(type='CrossEntropyLoss', avg_non_ignore=True)
    ),
    test_cfg=dict(mode='whole', report_stages=True),
)
