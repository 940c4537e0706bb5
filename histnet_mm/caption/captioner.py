"""The captioner: frozen Convnets, their features concatenated, and an LSTM.

Shapes: N images, F feature channels.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from mmengine.model import BaseDataPreprocessor, BaseModel
from mmengine.registry import MODELS
from torch import Tensor, nn

from histnet_mm.caption import features
from histnet_mm.caption.convnet import Convnet, Pooling
from histnet_mm.caption.datasets import CaptionDataset, CaptionedImage
from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.caption.retrieval import Gallery
from histnet_mm.caption.scaler import FeatureScaler
from histnet_mm.caption.search import beam_search
from histnet_mm.caption.views import Source
from histnet_mm.caption.vocabulary import Vocabulary, pack_names, unpack_names
from histnet_mm.checkpoints.fit import check_fit
from histnet_mm.checkpoints.loading import read_checkpoint, saved_weights
from histnet_mm.errors import InputError
from histnet_mm.models.precision import PrecisionMixin


class FeatureStacker(BaseDataPreprocessor):
    """Make a batch's input of its images' features."""

    def forward(self, data: Sequence[CaptionedImage], training: bool = False) -> dict:
        features = torch.from_numpy(np.array([image.features for image in data]))
        return dict(inputs=features.to(self.device, non_blocking=True), data_samples=data)


class _Captioner(BaseModel):
    """Args:
    convnets: Each Convnet's config by name, with its trained ``weights`` if it has any.
    words: The vocabulary. The runner fills in both, from the config's ``convnets`` and the
        training captions or from the checkpoint.
    pooling: The arguments of :class:`Pooling`.
    standardize: Pass the features through a :class:`FeatureScaler`; the paper does not.
    test_scales: Short sides whose features are averaged in testing; the paper's multi-scale
        testing is ``(224, 256, 320)``. Training, and the default, use the crop alone.
    retrieval: In testing, score the split's sentences and write no captions.
    """

    def __init__(
        self,
        convnets: dict[str, dict],
        words: Sequence[str],
        embed_size: int = 1000,
        hidden_size: int = 1000,
        dropout: float = 0,
        label_smoothing: float = 0,
        pooling: dict | None = None,
        standardize: bool = False,
        test_scales: Sequence[int] = (),
        beams: int = 1,
        max_length: int = 20,
        retrieval: bool = False,
    ) -> None:
        if not convnets or min(beams, max_length) < 1:
            raise InputError('A captioner needs a Convnet, and beams and max_length of at least 1.')
        super().__init__(FeatureStacker())
        configs = {name: dict(config) for name, config in convnets.items()}
        self.convnet_weights = {name: cfg.pop('weights', None) for name, cfg in configs.items()}
        nets = {name: MODELS.build(cfg) for name, cfg in configs.items()}
        self.convnets: Any = nn.ModuleDict(nets)
        self.convnets.requires_grad_(False).eval()
        self.pooling, self.vocabulary = Pooling(**pooling or {}), Vocabulary(words)
        size = sum(self.pooling.size(net) for net in nets.values())
        self.lstm = ImageLSTM(len(self.vocabulary), size, embed_size, hidden_size, dropout)
        self.scaler = FeatureScaler(size) if standardize else nn.Identity()
        self.register_buffer('names', pack_names(words))
        self.label_smoothing, self.test_scales = label_smoothing, tuple(test_scales)
        self.beams, self.max_length, self.retrieval = beams, max_length, retrieval

    def init_weights(self) -> None:
        for name, convnet in self.convnets.items():
            if weights := self.convnet_weights[name]:
                checkpoint = read_checkpoint(weights)
                check_fit(convnet, checkpoint, weights)
                convnet.load_state_dict(saved_weights(checkpoint))
            else:
                convnet.init_weights()

    def _load_from_state_dict(self, state_dict: dict, prefix: str, *args: Any) -> None:
        """The words travel with the weights that they index."""
        if (names := state_dict.get(f'{prefix}names')) is not None:
            self.vocabulary = Vocabulary(unpack_names(names))
        super()._load_from_state_dict(state_dict, prefix, *args)

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        self.lstm.train(mode)
        return self

    def _scales(self, convnet: Convnet, training: bool) -> Sequence[int]:
        return (convnet.size,) if training or not self.test_scales else self.test_scales

    def load_features(self, dataset: CaptionDataset, training: bool) -> list[list[np.ndarray]]:
        return [
            [
                features.cached(net, self.pooling, s, dataset.paths)
                for s in self._scales(net, training)
            ]
            for net in self.convnets.values()
        ]

    def caption(self, images: Sequence[Source]) -> list[str]:
        """Describe image files or RGB arrays."""
        parts = [
            torch.stack(
                [features.extract(net, self.pooling, s, images) for s in self._scales(net, False)]
            )
            for net in self.convnets.values()
        ]
        inputs = torch.cat([part.mean(0) for part in parts], dim=1)
        return self._search(self.scaler(inputs.to(self.lstm.output.weight.device)))

    def _search(self, inputs: Tensor) -> list[str]:
        # In bf16, rounding that varies with the batch's size would decide between close beams.
        with torch.autocast(inputs.device.type, enabled=False):
            sentences = beam_search(self.lstm, inputs, self.beams, self.max_length)
        return [self.vocabulary.decode(sentence) for sentence in sentences]

    def gallery_of(self, captions: Sequence[str]) -> Gallery:
        sentences = [self.vocabulary.encode(caption) for caption in captions]
        return Gallery(sentences, self.lstm.output.weight.device)

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = 'tensor') -> Any:
        """``inputs`` are features (N, F), and ``data_samples`` their ``CaptionedImage``."""
        inputs = self.scaler(inputs)
        if mode == 'loss':
            sentences = [self.vocabulary.encode(image.captions[0]) for image in data_samples]
            return dict(loss=self.lstm(inputs, sentences, self.label_smoothing) / len(sentences))
        if mode == 'tensor':
            return self.lstm.from_image(inputs)
        outputs: Tensor | list[str]
        if self.retrieval:
            gallery = data_samples[0].gallery
            key, outputs = 'scores', gallery.log_likelihoods(self.lstm, inputs).cpu()
        else:
            key, outputs = 'caption', self._search(inputs)
        return [
            {key: output, 'image_id': image.id, 'references': image.captions}
            for output, image in zip(outputs, data_samples, strict=True)
        ]


@MODELS.register_module()
class Captioner(PrecisionMixin, _Captioner):
    """Any subset of the Convnets, feeding each step of an LSTM."""
