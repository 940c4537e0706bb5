_base_ = [
    '../_base_/models/captioner_vgg16.py',
    '../_base_/datasets/coco_captions.py',
    '../_base_/schedules/captioner_sgd_80k.py',
    '../_base_/caption_runtime.py',
]
