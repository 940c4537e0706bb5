# MobileNetV3's last two levels, for HistNet's head or a rival's.
_base_ = './segmentor.py'
model = dict(
    backbone=dict(
        type='TimmBackbone',
        model_name='mobilenetv3_large_100.ra_in1k',
        out_indices=(3, 4),
        frozen_layers='blocks.3',
    ),
    decode_head=dict(in_channels=(112, 960), in_index=(0, 1), norm_cfg=dict(type='SyncBN')),
)
