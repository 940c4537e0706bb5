_base_ = './histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256.py'
model = dict(
    backbone=dict(
        model_name='mobilenetv3_large_100.ra_in1k',
        out_indices=(3, 4),
        model_args=dict(_delete_=True),
        frozen_layers=36,
    ),
    decode_head=dict(
        in_channels=(112, 960),
        in_index=(0, 1),
        input_transform='resize_concat',
        kernel_size=1,
        channels=256,
    ),
)
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.5))))
