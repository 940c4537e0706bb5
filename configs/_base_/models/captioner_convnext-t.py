_base_ = './captioner.py'
convnets = dict(
    sl=dict(config='slnet_convnext-t'),
    ml=dict(config='mlnet_convnext-t_1xb32-100_voc07'),
    ma=dict(config='manet_convnext-t_1xb32-400_flickr8k', start_from='ml'),
    direct=dict(config='manet_convnext-t_1xb32-400_flickr8k'),
)
model = dict(embed_size=256, hidden_size=384, dropout=0.3)
