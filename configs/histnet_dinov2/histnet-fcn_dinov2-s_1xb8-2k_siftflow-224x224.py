_base_ = '../histnet_fcn/histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py'
# Each class's percentage of the labelled training pixels.
shares = [
    0.082, 0.11, 0.00098, 0.04, 0.21, 20, 0.019, 1.2, 0.0024, 0.079, 0.44, 0.4, 0.17, 2.9, 2.2,
    0.00077, 13, 0.16, 1.5, 0.026, 1.6, 7.5, 0.99, 1.1, 5.7, 0.96, 0.07, 27, 0.071, 0.049, 0.0086,
    12, 0.87,
]  # fmt: skip
model = dict(
    data_preprocessor=dict(size=(224, 224)),
    backbone=dict(
        model_name='vit_small_patch14_dinov2.lvd142m',
        out_indices=(5, 8, 11),
        model_args=dict(dynamic_img_size=True),
        frozen_layers=25,  # the patch embedding and six of the twelve blocks
    ),
    decode_head=dict(
        in_channels=(384, 384, 384),
        in_index=(0, 1, 2),
        loss_decode=dict(class_weight=[s**-0.25 for s in shares]),
    ),
)

# Images are enlarged, so that a 14 px patch covers less of them.
train_pipeline, test_pipeline = _base_.train_pipeline, _base_.test_pipeline
tta_pipeline = _base_.tta_pipeline
train_pipeline[2].ratio_range = (0.9, 1.5)
train_pipeline[3].crop_size = (224, 224)
test_pipeline[1].scale = (2048, 336)
test_pipeline[2].size_divisor = tta_pipeline[1].transforms[1][0].size_divisor = 14
tta_pipeline[1].transforms[0] = [
    dict(type='Resize', scale=(2048, side), keep_ratio=True) for side in (252, 336, 420)
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))

optim_wrapper = dict(paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.06))))
train_cfg = dict(val_interval=1500)
phases = [
    dict(phase, train_cfg=dict(max_iters=steps))
    for phase, steps in zip(_base_.phases, (1500, 200, 300), strict=True)
]
