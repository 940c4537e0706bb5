_base_ = [
    'mmseg::_base_/models/deeplabv3plus_r50-d8.py',
    '../_base_/datasets/voc2012_masks.py',
    '../_base_/schedules/stock_sgd_20k.py',
    '../_base_/seg_runtime.py',
]
model = dict(
    type='HistEncoderDecoder',
    data_preprocessor=dict(size=(512, 512)),
    decode_head=dict(
        type='HistDepthwiseSeparableASPPHead', num_classes=21, loss_decode=dict(avg_non_ignore=True)
    ),
    auxiliary_head=dict(
        type='HistFCNHead', num_stages=1, num_classes=21, loss_decode=dict(avg_non_ignore=True)
    ),
    test_cfg=dict(report_stages=True),
)
