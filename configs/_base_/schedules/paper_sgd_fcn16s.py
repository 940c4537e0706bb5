# FCN-16s starts from a trained FCN-32s, which is the same model without the skip connection.
_base_ = './paper_sgd.py'
phases = [
    dict(
        name='base32s',
        train='base',
        train_cfg=dict(max_iters=40000),
        model=dict(decode_head=dict(skip_channels=0)),
    ),
    *_base_.phases,
]
