_base_ = './captioner-ma-ml-sl-ms_vgg16_1xb100-80k_coco.py'
model = dict(beams=5)
