# The paper's stage reads the raw histogram, classifies afresh, and is averaged with stage 1.
_base_ = './segmentor.py'
model = dict(
    decode_head=dict(
        dropout_ratio=0.5, context=dict(standardize=False), residual=False, prediction='mean'
    )
)
