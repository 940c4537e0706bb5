_base_ = [
    '../_base_/models/histnet-fcn32s_vgg19.py',
    '../_base_/datasets/siftflow_paper.py',
    '../_base_/schedules/paper_sgd.py',
    '../_base_/seg_runtime.py',
]
model = dict(backbone=dict(depth=16))
