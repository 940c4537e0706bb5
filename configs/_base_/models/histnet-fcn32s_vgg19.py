_base_ = './segmentor_paper.py'
model = dict(
    backbone=dict(type='ConvolutionalVGG', depth=19, out_indices=(4, 6)),
    decode_head=dict(type='HistFCNVGGHead', skip_channels=0),
)
