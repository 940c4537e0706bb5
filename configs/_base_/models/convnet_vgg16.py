model = dict(type='Convnet', model_name='vgg16.tv_in1k', precision='auto')
