_base_ = './captioner.py'
convnets = dict(
    sl=dict(config='slnet_mv3'),
    ml=dict(config='mlnet_mv3_1xb32-300_voc07'),
    ma=dict(config='manet_mv3_1xb32-750_flickr8k', start_from='ml'),
    direct=dict(config='manet_mv3_1xb32-750_flickr8k'),
)
model = dict(embed_size=256, hidden_size=384, dropout=0.3)
