_base_ = [
    '../_base_/models/histnet-fcn_r18-d16.py',
    '../_base_/datasets/siftflow.py',
    '../_base_/schedules/adamw_3k.py',
    '../_base_/seg_runtime.py',
]
