_base_ = './segmentor.py'
model = dict(
    backbone=dict(
        type='TimmBackbone',
        model_name='resnet18.tv_in1k',
        out_indices=(4,),
        model_args=dict(output_stride=16),
        frozen_layers='layer1',
    ),
    decode_head=dict(
        type='HistFCNHead',
        in_channels=512,
        channels=128,
        num_convs=1,
        concat_input=False,
        norm_cfg=dict(type='SyncBN'),
    ),
)
