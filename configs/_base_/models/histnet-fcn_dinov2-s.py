_base_ = './segmentor.py'
model = dict(
    data_preprocessor=dict(size=(224, 224)),
    backbone=dict(
        type='TimmBackbone',
        model_name='vit_small_patch14_dinov2.lvd142m',
        out_indices=(5, 8, 11),
        model_args=dict(dynamic_img_size=True),
        frozen_layers='blocks.6.norm1',  # six of the twelve blocks, and the next one's first norm
    ),
    decode_head=dict(
        type='HistFCNHead',
        in_channels=(384, 384, 384),
        in_index=(0, 1, 2),
        input_transform='resize_concat',
        channels=256,
        kernel_size=1,
        num_convs=1,
        concat_input=False,
        norm_cfg=dict(type='SyncBN'),
    ),
)
