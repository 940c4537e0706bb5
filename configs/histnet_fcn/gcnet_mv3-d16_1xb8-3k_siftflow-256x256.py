_base_ = './fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(
    decode_head=dict(
        _delete_=True,
        type='TiledGCHead',
        in_channels=(112, 960),
        in_index=(0, 1),
        input_transform='resize_concat',
        channels=256,
        kernel_size=1,
        concat_input=False,
        num_classes=33,
        norm_cfg=dict(type='SyncBN'),
        loss_decode=_base_.model.decode_head.loss_decode,
    )
)
