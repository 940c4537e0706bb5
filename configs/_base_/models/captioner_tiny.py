_base_ = './captioner.py'
convnets = dict(
    ml=dict(config='mlnet_tiny_scenes'), ma=dict(config='manet_tiny_scenes', start_from='ml')
)
model = dict(
    precision='fp32',
    convnets=['ma', 'ml'],
    embed_size=32,
    hidden_size=64,
    dropout=0,
    standardize=True,
    beams=3,
)
