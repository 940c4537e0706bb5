default_scope = 'mmengine'
custom_imports = dict(imports=['histnet_mm.caption'])
runner_type = 'CaptionRunner'
randomness = dict(seed=0)
log_processor = dict(by_epoch=False, window_size=50)
default_hooks = dict(
    logger=dict(type='LoggerHook', interval=50, log_metric_by_epoch=False),
    checkpoint=dict(type='SafeCheckpointHook', by_epoch=False, interval=500, max_keep_ckpts=2),
)
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
