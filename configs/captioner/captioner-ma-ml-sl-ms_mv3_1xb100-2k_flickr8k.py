_base_ = './captioner-ma-ml-sl_mv3_1xb100-2k_flickr8k.py'
model = dict(test_scales=(224, 256, 320))
