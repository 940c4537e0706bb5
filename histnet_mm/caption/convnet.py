"""SL-Net, ML-Net and MA-Net: one classifier whose output probabilities describe an image.

Shapes: N images, K labels, B bins, C channels, h x w cells of a map.
"""

from collections.abc import Sequence
from typing import Any, Literal

import timm
import torch
import torch.nn.functional as F
from mmengine.model import BaseModel
from mmengine.registry import MODELS
from torch import Tensor, nn

from histnet_mm.caption.vocabulary import pack_names, unpack_names
from histnet_mm.checkpoints.loading import read_checkpoint, saved_weights
from histnet_mm.checkpoints.zoo import find_weights
from histnet_mm.errors import InputError
from histnet_mm.models.backbones import PretrainedBackbone
from histnet_mm.models.precision import PrecisionMixin
from histnet_mm.ops import LearnableHistogram


class TimmClassifier(PretrainedBackbone):
    """A timm network with its ImageNet output layer, or without one."""

    net: Any

    def __init__(self, model_name: str, with_output: bool, **options: Any) -> None:
        self.model_name, self.with_output = model_name, with_output
        super().__init__(**options)

    def build(self, pretrained: bool) -> nn.Module:
        options: dict = {} if self.with_output else dict(num_classes=0)
        return timm.create_model(self.model_name, pretrained=pretrained, **options)

    def forward(self, images: Tensor, window: int | None) -> Tensor:
        """Return the network's output (N, h, w, C) for each square of ``window`` pixels.

        This is the fully convolutional form: the trunk runs once, and the head slides over it.
        Without a window, the network runs as it is and gives one cell.
        """
        if window is None:
            return self.net(images)[:, None, None]
        maps = self.net.forward_features(images)
        if maps.ndim != 4 or maps.shape[1] != self.net.num_features:
            raise InputError(f'{self.model_name} is not convolutional. Use it at its one scale.')
        if isinstance(self.net, timm.models.VGG):  # fc6 is its own 7x7 window
            cells, head = self.net.pre_logits(maps), self.net.head
        else:
            side = max(1, round(window * maps.shape[2] / images.shape[2]))
            cells, head = F.avg_pool2d(maps, side, stride=1), self.net.forward_head
        cells = cells.permute(0, 2, 3, 1)
        return head(cells.flatten(0, 2)[..., None, None]).unflatten(0, cells.shape[:3])


class _Convnet(BaseModel):
    """Args:
    model_name: ``'vgg16.tv_in1k'`` for the paper, or any timm classifier.
    labels: The names of the outputs; the runner takes them from the data or the checkpoint.
        Without labels this is SL-Net, with ImageNet's softmax.
    start_from: A Convnet's checkpoint, whose layers below the output replace ImageNet's.
    size: The side of the training crop.
    frozen_layers, norm_eval, pretrained: See ``PretrainedBackbone``.
    """

    names: Tensor
    mean: Tensor
    std: Tensor

    def __init__(
        self,
        model_name: str,
        labels: Sequence[str] = (),
        start_from: str | None = None,
        size: int = 224,
        **backbone: Any,
    ) -> None:
        super().__init__()
        self.backbone = TimmClassifier(model_name, with_output=not labels, **backbone)
        self.start_from, self.size, net = start_from, size, self.backbone.net
        self.is_multi_label, self.num_labels = bool(labels), len(labels) or net.num_classes
        width = getattr(net, 'head_hidden_size', net.num_features)
        self.output = nn.Linear(width, len(labels)) if labels else nn.Identity()
        self.register_buffer('names', pack_names(labels))
        for name in ('mean', 'std'):
            values = 255 * torch.tensor(net.pretrained_cfg[name])[:, None, None]
            self.register_buffer(name, values, persistent=False)

    def init_weights(self) -> None:
        if self.start_from:
            saved = saved_weights(read_checkpoint(find_weights(self.start_from)))
            self.backbone.load_state_dict(
                {key: saved[f'backbone.{key}'] for key in self.backbone.state_dict()}
            )
        else:
            self.backbone.init_weights()
        if isinstance(self.output, nn.Linear):
            nn.init.normal_(self.output.weight, std=0.01)
            nn.init.constant_(self.output.bias, -3)  # most labels are absent from any one image

    def label_names(self) -> list[str]:
        if self.is_multi_label:
            return unpack_names(self.names)
        imagenet = timm.data.ImageNetInfo(
            timm.data.infer_imagenet_subset(self.backbone.net) or 'imagenet-1k'
        )
        return [imagenet.index_to_description(i).split(',')[0] for i in range(self.num_labels)]

    def score_map(self, images: Tensor, window: int | None = None) -> Tensor:
        """Map uint8 RGB images (N, 3, H, W) to logits (N, K, h, w), a cell per window."""
        if window is None and images.shape[2:] != (self.size, self.size):
            window = self.size
        cells = self.backbone((images - self.mean) / self.std, window)
        return self.output(cells).float().permute(0, 3, 1, 2)

    def last_feature_maps(self, images: Tensor) -> Tensor:
        """Return the last convolutional maps (N, C, h, w): on VGG, conv5_3's."""
        net = self.backbone.net
        last = [-2] if isinstance(net, timm.models.VGG) else [-1]
        normalized = (images - self.mean) / self.std
        return net.forward_intermediates(normalized, indices=last, intermediates_only=True)[0]

    def probabilities(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.is_multi_label else logits.softmax(1)

    def forward(self, inputs: Tensor, data_samples: Any = None, mode: str = 'tensor') -> Any:
        """``data_samples`` are boolean targets (N, K), or for mode ``'tensor'`` a ``Pooling``."""
        if mode == 'tensor':
            return (data_samples or Pooling())(self, inputs)
        logits = self.score_map(inputs).mean((2, 3))
        if mode == 'loss':  # Eq. 6.1 and 6.2: summed over labels, averaged over images
            total = F.binary_cross_entropy_with_logits(
                logits, data_samples.float(), reduction='sum'
            )
            return dict(loss=total / len(logits))
        pairs = zip(self.probabilities(logits), data_samples, strict=True)
        return [dict(scores=scores, targets=targets) for scores, targets in pairs]


@MODELS.register_module()
class Convnet(PrecisionMixin, _Convnet):
    """A classifier that serves as any of the paper's three Convnets."""


class Pooling:
    """Turn a Convnet's score map into an image's feature.

    Args:
        kind: ``'average'`` is the paper's: the probabilities of the mean logits (N, K).
            ``'histogram'`` is HistNet's layer over the cells' probabilities (N, K * (B - 1)).
            Its bins are fixed, as the Convnets are. The lowest is left out: the votes sum to one.
        window: The pixels that each cell of the histogram's map pools.
    """

    def __init__(
        self,
        kind: Literal['average', 'histogram'] = 'average',
        num_bins: int = 6,
        window: int = 128,
    ) -> None:
        if kind not in ('average', 'histogram'):
            raise InputError(f"pooling.kind is {kind!r}; choose 'average' or 'histogram'.")
        self.kind, self.num_bins, self.window = kind, num_bins, window

    def size(self, convnet: _Convnet) -> int:
        return convnet.num_labels * (1 if self.kind == 'average' else self.num_bins - 1)

    def __call__(self, convnet: _Convnet, images: Tensor) -> Tensor:
        if self.kind == 'average':
            return convnet.probabilities(convnet.score_map(images).mean((2, 3)))
        cells = convnet.probabilities(convnet.score_map(images, self.window))
        histogram = LearnableHistogram(convnet.num_labels, self.num_bins).to(cells.device)
        return histogram(cells)[..., 1:].flatten(1)
