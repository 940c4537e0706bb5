_base_ = './pspnet_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(type='TiledEncHead', add_lateral=True))
del _base_.model.decode_head.input_transform
