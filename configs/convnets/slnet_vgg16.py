# ImageNet's classifier as it is: there is nothing to train.
model = dict(type='Convnet', model_name='vgg16.tv_in1k', precision='auto')
