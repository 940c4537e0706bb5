"""Extract the frozen Convnets' features, once, into a memory-mapped cache.

Shapes: I images, F feature channels.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
import torch
from filelock import FileLock
from mmengine.dist import barrier, get_dist_info
from torch import Tensor
from tqdm import tqdm

from histnet_mm import __version__
from histnet_mm.caption.convnet import Convnet, Pooling
from histnet_mm.caption.views import Source, eval_view
from histnet_mm.files import replacing
from histnet_mm.paths import cache_root

BATCH = 16


@torch.no_grad()
def extract(convnet: Convnet, pooling: Pooling, scale: int, images: Sequence[Source]) -> Tensor:
    """Return features (I, F): of the central crop at the training size, else of the whole image."""
    views = [eval_view(image, scale, square=scale == convnet.size) for image in images]
    by_shape = defaultdict(list)
    for index, view in enumerate(views):
        by_shape[view.shape].append(index)
    features = torch.empty(len(views), pooling.size(convnet))
    for indices in by_shape.values():
        batch = torch.stack([views[index] for index in indices]).to(convnet.mean.device)
        features[indices] = convnet(batch, pooling).cpu()
    return features


def _key(convnet: Convnet, pooling: Pooling, scale: int, paths: Sequence[Path]) -> str:
    """Hash all that the features depend on, so that a change can only ever miss the cache."""
    settings = [__version__, timm.__version__, convnet.backbone.model_name, convnet.size]
    settings += [convnet.uses_bf16(convnet.mean.device), vars(pooling), scale]
    digest = hashlib.sha256(repr(settings).encode())
    for tensor in convnet.state_dict().values():
        digest.update(tensor.cpu().contiguous().numpy().tobytes())
    for path in paths:
        stat = path.stat()  # the change time moves even if an edit restores the modification time
        digest.update(repr((path.absolute(), stat.st_size, stat.st_ctime_ns)).encode())
    return digest.hexdigest()


def cached(convnet: Convnet, pooling: Pooling, scale: int, paths: Sequence[Path]) -> np.ndarray:
    """Return :func:`extract`'s features from the cache, first filling in the rows that it lacks.

    A row is NaN until it is written, so an interrupted extraction goes on where it stopped.
    """
    path = cache_root() / 'features' / f'{_key(convnet, pooling, scale, paths)}.npy'
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix('.lock')):
        if not path.exists():
            with replacing(path) as partial:
                shape = len(paths), pooling.size(convnet)
                np.lib.format.open_memmap(partial, 'w+', np.float32, shape)[:] = np.nan
    features = np.load(path, mmap_mode='r+')
    rank, world_size = get_dist_info()
    # Ranks share the work; the second pass serves machines that do not share a disk.
    for share in (np.arange(rank, len(paths), world_size), np.arange(len(paths))):
        rows = share[np.isnan(features.sum(1))[share]]
        for first in tqdm(
            range(0, len(rows), BATCH), f'features at {scale}', disable=None if len(rows) else True
        ):
            batch = rows[first : first + BATCH]
            features[batch] = extract(
                convnet, pooling, scale, [paths[row] for row in batch]
            ).numpy()
        features.flush()
        barrier()
    return features
