"""A captioner for a set of captions: MA-Net learns their words, and then the LSTM their order."""

from histnet_mm.data.prepared import Prepared
from histnet_mm.recipes.common import Length, Recipe, Size, shipped_base

SHARES = {'words': 0.5, '': 0.5}
"""MA-Net's folder, and the run's own, where the LSTM trains."""
CONVNETS: dict[Size, tuple[str, str]] = {
    'small': ('MobileNetV3', 'manet_mv3_1xb32-750_flickr8k'),
    'medium': ('MobileNetV3', 'manet_mv3_1xb32-750_flickr8k'),
    'large': ('ConvNeXt-T', 'manet_convnext-t_1xb32-400_flickr8k'),
}


def captioner(data: Prepared, size: Size, length: Length) -> Recipe:
    title, convnet = CONVNETS[size]
    coco = data.annotations('train', 'captions')
    images, captions = len(coco['images']), len(coco['annotations'])
    min_count = min(5, 1 + captions // 5000)
    body = f"""\
model = dict(
    type='Captioner',
    precision='auto',
    convnets=['words'],
    embed_size=256,
    hidden_size=384,
    dropout=0.3,
    label_smoothing=0.1,
    standardize=True,
    beams=3,
)
vocabulary = dict(min_count={min_count}, max_size=8800)

dataset = dict(type='CaptionDataset', name=data)
train_dataloader = dict(
    batch_size={min(100, captions)},
    sampler=dict(type='InfiniteSampler', shuffle=True),
    dataset=dict(dataset, split='train', pairs=True),
)
val_dataloader = dict(
    batch_size=100,
    sampler=dict(type='DefaultSampler', shuffle=False),
    dataset=dict(dataset, split='val', limit=300),
)
test_dataloader = dict(val_dataloader, dataset=dict(dataset, split='test'))
val_evaluator = dict(type='CaptionMetric', meteor=False)
test_evaluator = dict(type='CaptionMetric')

optim_wrapper = dict(
    type='OptimWrapper',
    optimizer=dict(type='AdamW', lr=3e-3, weight_decay=0.1, fused=True),
    clip_grad=dict(max_norm=10),
)
param_scheduler = [dict(type='ProgressLR', by_epoch=False)]
# Both networks end with their best weights on the validation images.
train_cfg = dict(type='TimedTrainLoop', {length.part(0.5, 1)}, val_at=[0.1, 0.2, 0.4, 0.6, 0.8, 1])
default_hooks = dict(checkpoint=dict(save_best='CIDEr', rule='greater', end_with_best=True))

# MA-Net trains first. These keys are merged into its shipped config.
convnets = dict(
    words=dict(
        config={convnet!r},
        options=dict(
            train_dataloader=dict(batch_size={min(32, images)}, dataset=dict(name=data)),
            val_dataloader=dict(dataset=dict(name=data, limit=300)),
            test_dataloader=dict(dataset=dict(name=data)),
            param_scheduler=param_scheduler,
            train_cfg=dict(_delete_=True, type='TimedTrainLoop', {length.part(0, 0.5)}),
            default_hooks=dict(checkpoint=dict(save_best='mAP', end_with_best=True)),
        ),
    )
)
"""
    choices = [
        f"Model: an LSTM that reads {title}'s scores for the captions' most frequent words.",
        f'Words: those that occur at least {min_count} times in the {captions:,} captions.',
    ]
    return Recipe([shipped_base('caption_runtime')], body, choices)
