"""Captioning with three Convnets and an LSTM. Importing this registers it all with mmengine."""

from histnet_mm import engine  # the runner, which configs name
from histnet_mm.caption import captioner, convnet, datasets, metrics, runner

__all__ = ['captioner', 'convnet', 'datasets', 'engine', 'metrics', 'runner']
