_base_ = './captioner.py'
convnets = dict(
    sl=dict(config='slnet_vgg16'),
    ml=dict(config='mlnet_vgg16_1xb100-50k_coco'),
    ma=dict(config='manet_vgg16_1xb100-50k_coco', start_from='ml'),
    direct=dict(config='manet_vgg16_1xb100-50k_coco'),
)
model = dict(embed_size=1000, hidden_size=1000)
