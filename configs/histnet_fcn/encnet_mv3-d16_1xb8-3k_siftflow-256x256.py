_base_ = './fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(
    decode_head=dict(
        _delete_=True,
        type='TiledEncHead',
        in_channels=(112, 960),
        in_index=(0, 1),
        add_lateral=True,
        channels=128,
        num_classes=33,
        norm_cfg=dict(type='SyncBN'),
        loss_decode=_base_.model.decode_head.loss_decode,
    )
)
