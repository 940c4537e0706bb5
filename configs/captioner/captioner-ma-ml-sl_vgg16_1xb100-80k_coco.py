_base_ = '../_base_/caption_runtime.py'
convnets = dict(
    sl=dict(config='slnet_vgg16'),
    ml=dict(config='mlnet_vgg16_1xb100-50k_coco'),
    ma=dict(config='manet_vgg16_1xb100-50k_coco', start_from='ml'),
    direct=dict(config='manet_vgg16_1xb100-50k_coco'),
)
vocabulary = dict(min_count=5, max_size=8800)
model = dict(
    type='Captioner',
    precision='auto',
    convnets=['ma', 'ml', 'sl'],
    embed_size=1000,
    hidden_size=1000,
    beams=1,
)

train_dataloader = dict(
    batch_size=100,
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(type='CaptionDataset', name='coco', split='train', pairs=True),
)
val_dataloader = dict(
    batch_size=100,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(type='CaptionDataset', name='coco', split='val'),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader['dataset'], split='test'))
val_evaluator = dict(type='CaptionMetric', meteor=False)
test_evaluator = dict(type='CaptionMetric')

optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='SGD', lr=1e-2, momentum=0.9),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [dict(type='StepLR', step_size=20000, gamma=0.1, by_epoch=False)]
train_cfg = dict(type='IterBasedTrainLoop', max_iters=80000, val_interval=5000)
