_base_ = [
    '../_base_/models/convnet_vgg16.py',
    '../_base_/datasets/coco_objects.py',
    '../_base_/schedules/convnet_sgd_50k.py',
    '../_base_/caption_runtime.py',
]
