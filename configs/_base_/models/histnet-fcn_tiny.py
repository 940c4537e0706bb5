# ResNet's first convolution and one more: each pixel sees 11 x 11 pixels, and no scenery.
_base_ = './segmentor.py'
model = dict(
    precision='fp32',
    data_preprocessor=dict(size=(96, 96)),
    backbone=dict(
        type='TimmBackbone', model_name='resnet18.tv_in1k', out_indices=(0,), pretrained=False
    ),
    decode_head=dict(
        type='HistFCNHead',
        in_channels=64,
        channels=16,
        num_classes=5,
        dropout_ratio=0,
        num_convs=1,
        concat_input=False,
        norm_cfg=dict(type='SyncBN'),
    ),
)
