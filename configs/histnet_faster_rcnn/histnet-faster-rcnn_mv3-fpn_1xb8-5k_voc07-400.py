_base_ = [
    '../_base_/models/histnet-faster-rcnn_mv3-fpn.py',
    '../_base_/datasets/voc2007_boxes_400.py',
    '../_base_/schedules/adamw_5k_det.py',
    '../_base_/det_runtime.py',
]
