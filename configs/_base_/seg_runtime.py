_base_ = 'mmseg::_base_/default_runtime.py'
custom_imports = dict(imports=['histnet_mm.seg'])
runner_type = 'HistRunner'
randomness = dict(seed=0)
tta_model = dict(type='HistSegTTAModel')
default_hooks = dict(
    logger=dict(type='LoggerHook', interval=50, log_metric_by_epoch=False),
    checkpoint=dict(type='SafeCheckpointHook', by_epoch=False, interval=500, max_keep_ckpts=2),
    visualization=dict(type='SegVisualizationHook'),
    bin_drift=dict(type='BinDriftHook'),
    samples=dict(type='SamplePredictionHook'),
)
val_cfg = dict(type='ValLoop')
test_cfg = dict(type='TestLoop')
