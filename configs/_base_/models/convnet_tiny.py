model = dict(type='Convnet', model_name='test_resnet', size=96, precision='fp32', pretrained=False)
