_base_ = [
    '../_base_/models/histnet-fcn_mv3-d16.py',
    '../_base_/datasets/siftflow.py',
    '../_base_/schedules/adamw_3k_mv3.py',
    '../_base_/seg_runtime.py',
]
