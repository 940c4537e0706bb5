# ImageNet's classifier as it is: there is nothing to train.
_base_ = '../_base_/models/convnet_mv3.py'
