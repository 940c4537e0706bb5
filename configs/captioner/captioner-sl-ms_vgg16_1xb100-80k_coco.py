_base_ = './captioner-sl_vgg16_1xb100-80k_coco.py'
model = dict(test_scales=(224, 256, 320))
