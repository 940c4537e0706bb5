_base_ = 'mmdet::_base_/default_runtime.py'
custom_imports = dict(imports=['histnet_mm.det'])
runner_type = 'HistRunner'
randomness = dict(seed=0)
log_processor = dict(by_epoch=False)
default_hooks = dict(
    logger=dict(log_metric_by_epoch=False),
    checkpoint=dict(type='SafeCheckpointHook', by_epoch=False, interval=500, max_keep_ckpts=2),
    bin_drift=dict(type='BinDriftHook'),
    samples=dict(type='SamplePredictionHook'),
)
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
