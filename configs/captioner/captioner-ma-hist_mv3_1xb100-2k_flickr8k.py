_base_ = './captioner-ma_mv3_1xb100-2k_flickr8k.py'
model = dict(pooling=dict(kind='histogram'))
