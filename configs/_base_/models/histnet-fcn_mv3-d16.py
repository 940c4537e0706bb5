_base_ = './segmentor_mv3-d16.py'
model = dict(
    decode_head=dict(
        type='HistFCNHead',
        input_transform='resize_concat',
        channels=256,
        kernel_size=1,
        num_convs=1,
        concat_input=False,
    )
)
