_base_ = './histnet-fcn16s_vgg19_1xb10-140k_siftflow-256x256.py'
model = dict(data_preprocessor=dict(size=(320, 320)), decode_head=dict(num_classes=8))
train_pipeline, test_pipeline = _base_.train_pipeline, _base_.test_pipeline
train_pipeline[2].scale = test_pipeline[1].scale = (320, 320)
train_pipeline[4].crop_size = (320, 320)
train_dataloader = dict(dataset=dict(name='stanford', pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(name='stanford', pipeline=test_pipeline))
test_dataloader = val_dataloader
