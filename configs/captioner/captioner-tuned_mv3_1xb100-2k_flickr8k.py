_base_ = './captioner-ma-ms_mv3_1xb100-2k_flickr8k.py'
model = dict(beams=5, standardize=True, dropout=0.4)
