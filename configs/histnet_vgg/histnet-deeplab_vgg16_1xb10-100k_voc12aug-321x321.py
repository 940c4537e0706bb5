_base_ = [
    '../_base_/models/histnet-deeplab_vgg16.py',
    '../_base_/datasets/voc2012_masks_paper.py',
    '../_base_/schedules/paper_sgd.py',
    '../_base_/seg_runtime.py',
]
