_base_ = './mlnet_vgg16_1xb100-50k_coco.py'
dataset = dict(name='coco', labels='attributes')
train_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
test_dataloader = dict(dataset=dataset)
