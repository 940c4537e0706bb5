"""Where mmseg says the padding is, and whether it flipped the image."""

from collections.abc import Sequence

from torch import Tensor

from histnet_mm.context.geometry import Extent
from histnet_mm.errors import InputError


def padding(meta: dict) -> tuple[int, int]:
    """Return the padded rows and columns. Training and testing use different keys."""
    _, right, _, bottom = meta.get('img_padding_size', meta.get('padding_size', (0, 0, 0, 0)))
    return int(bottom), int(right)


def unflip(maps: Tensor, meta: dict) -> Tensor:
    """Undo the pipeline's flip of maps (C, H, W)."""
    if not meta.get('flip'):
        return maps
    return maps.flip({'horizontal': 2, 'vertical': 1}[meta['flip_direction']])


def image_extent(meta: dict) -> Extent:
    bottom, right = padding(meta)
    if not (bottom or right):
        return 1, 1
    height, width = meta['pad_shape'][:2]
    return 1 - bottom / int(height), 1 - right / int(width)


def check_window(metas: Sequence[dict]) -> None:
    """Refuse the one case in which a head cannot find the padding in a stock sliding window.

    The stock segmentor gives the window's size, in the first image's meta, but not its place.
    That suffices where the window spans the whole padded side.
    """
    for meta in metas:
        for side, pad in enumerate(padding(meta)):
            if pad and metas[0]['img_shape'][side] != meta['pad_shape'][side]:
                raise InputError(
                    'Padding would vote in these sliding windows. '
                    "Set the model's type to 'HistEncoderDecoder', which knows where they lie."
                )
