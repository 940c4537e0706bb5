_base_ = './gcnet_mv3-d16_1xb8-3k_siftflow-256x256.py'
model = dict(decode_head=dict(type='TiledPSPHead', channels=128))
del _base_.model.decode_head.kernel_size
del _base_.model.decode_head.concat_input
