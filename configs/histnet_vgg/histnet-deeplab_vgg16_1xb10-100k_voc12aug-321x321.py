_base_ = './histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256.py'
model = dict(
    data_preprocessor=dict(size=(321, 321)),
    backbone=dict(depth=16, variant='large_fov', out_indices=(0, 1, 2, 3, 4, 6)),
    decode_head=dict(type='HistDeepLabMScHead', num_classes=21, align_corners=True),
)
del _base_.model.decode_head.skip_channels
phases = _base_.phases[1:]

# No augmentation: the crop only makes a batch.
pack = dict(type='PackSegInputs')
train_pipeline = [*_base_.load, dict(type='RandomCrop', crop_size=(321, 321)), pack]
test_pipeline = [*_base_.load, pack]
train_dataloader = dict(dataset=dict(name='voc2012', split='train', pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(name='voc2012', split='val', pipeline=test_pipeline))
test_dataloader = val_dataloader
tta_pipeline = None
