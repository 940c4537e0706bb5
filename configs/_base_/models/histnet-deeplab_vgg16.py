_base_ = './segmentor_paper.py'
model = dict(
    data_preprocessor=dict(size=(321, 321)),
    backbone=dict(
        type='ConvolutionalVGG', depth=16, variant='large_fov', out_indices=(0, 1, 2, 3, 4, 6)
    ),
    decode_head=dict(type='HistDeepLabMScHead', num_classes=21, align_corners=True),
)
