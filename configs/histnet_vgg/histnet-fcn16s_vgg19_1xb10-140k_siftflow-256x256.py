_base_ = [
    '../_base_/models/histnet-fcn16s_vgg19.py',
    '../_base_/datasets/siftflow_paper.py',
    '../_base_/schedules/paper_sgd_fcn16s.py',
    '../_base_/seg_runtime.py',
]
