_base_ = './captioner-ma-ms_mv3_1xb100-2k_flickr8k.py'
model = dict(beams=5, standardize=True, label_smoothing=0.1)
train_cfg = dict(max_iters=1500)
