"""The network of each size."""

from typing import NamedTuple

from histnet_mm.recipes.common import Size


class Backbone(NamedTuple):
    title: str
    model_name: str
    levels: dict[int, tuple[int, int]]
    """The index and the channels of the map at each stride."""
    frozen_layers: str | int
    rate_share: float
    """Its rate, as a share of the new layers'."""
    neck_norm: str | None = None
    """The norm in the FPN after it. ConvNeXt's maps come without one, and train slowly so."""

    def maps(self, finest: int) -> tuple[list[int], tuple[int, ...], list[int]]:
        """Return the strides from ``finest`` on, with their indices and channels."""
        strides = [stride for stride in self.levels if stride >= finest]
        indices, channels = zip(*(self.levels[stride] for stride in strides), strict=True)
        return strides, indices, list(channels)

    def fpn(self, finest: int, width: int) -> str:
        """Return the config of an FPN on the maps from the stride ``finest`` on."""
        strides, _, channels = self.maps(finest)
        lines = ["type='FPN'", f'in_channels={channels}', f'out_channels={width}']
        lines.append(f'num_outs={len(strides)}')
        if self.neck_norm:
            lines.append(f'norm_cfg=dict(type={self.neck_norm!r})')
        return 'dict(\n' + ''.join(f'        {line},\n' for line in lines) + '    )'


_CONVNEXT = {4: (0, 96), 8: (1, 192), 16: (2, 384), 32: (3, 768)}
BACKBONES: dict[Size, Backbone] = {
    'small': Backbone(
        'MobileNetV3',
        'mobilenetv3_large_100.ra_in1k',
        {4: (1, 24), 8: (2, 40), 16: (3, 112), 32: (4, 960)},
        frozen_layers='blocks.2',
        rate_share=0.5,
    ),
    'medium': Backbone(
        'a partly frozen ConvNeXt-T',
        'convnext_tiny.fb_in22k_ft_in1k',
        _CONVNEXT,
        frozen_layers='stages.2.blocks.4',
        rate_share=0.1,
        neck_norm='SyncBN',
    ),
    'large': Backbone('ConvNeXt-T', 'convnext_tiny.fb_in22k_ft_in1k', _CONVNEXT, 0, 0.05, 'SyncBN'),
}
