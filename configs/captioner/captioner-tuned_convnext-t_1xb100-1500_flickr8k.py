_base_ = './captioner-tuned_mv3_1xb100-1500_flickr8k.py'
convnets = dict(
    sl=dict(config='slnet_convnext-t'),
    ml=dict(config='mlnet_convnext-t_1xb32-100_voc07'),
    ma=dict(config='manet_convnext-t_1xb32-400_flickr8k'),
    direct=dict(config='manet_convnext-t_1xb32-400_flickr8k'),
)
model = dict(test_scales=(), beams=3)
