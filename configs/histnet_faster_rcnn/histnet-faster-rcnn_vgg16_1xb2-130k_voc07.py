_base_ = [
    '../_base_/models/histnet-faster-rcnn_vgg16.py',
    '../_base_/datasets/voc2007_boxes.py',
    '../_base_/schedules/paper_sgd.py',
    '../_base_/det_runtime.py',
]
optim_wrapper = dict(optimizer=dict(weight_decay=5e-4))
# The base follows Faster R-CNN's schedule; the joint phase keeps its rate.
phases = [
    dict(
        name='base',
        train='base',
        train_cfg=dict(max_iters=70000),
        lr_scale=0.1,
        param_scheduler=[dict(type='StepLR', step_size=50000, gamma=0.1, by_epoch=False)],
    ),
    dict(name='context', train='new', train_cfg=dict(max_iters=20000)),
    dict(name='joint', train='all', train_cfg=dict(max_iters=40000), lr_scale=0.1),
]
