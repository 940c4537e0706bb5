_base_ = './captioner-ma-ml-sl-ms_mv3_1xb100-2k_flickr8k.py'
model = dict(beams=5)
