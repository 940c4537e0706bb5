"""Extract the frozen Convnets' features, once, into a memory-mapped cache.

Shapes: I images, F feature channels.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice, repeat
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
from histnet_mm.data.parallel import usable_cores
from histnet_mm.errors import plain_failures
from histnet_mm.files import replacing
from histnet_mm.paths import cache_root

BATCH = 16
CHUNK = 256
"""Images are decoded, and rows written to the cache, this many at a time."""


@torch.no_grad()
def extract(convnet: Convnet, pooling: Pooling, scale: int, images: Sequence[Source]) -> Tensor:
    """Return features (I, F): of the central crop at the training size, else of the whole image."""
    view_of = partial(eval_view, short_side=scale, square=scale == convnet.size)
    features = torch.empty(len(images), pooling.size(convnet))
    with ThreadPoolExecutor(min(usable_cores(), BATCH)) as pool:
        views = enumerate(pool.map(view_of, images))  # Pillow decodes ahead, without the GIL
        while batch := list(islice(views, BATCH)):
            by_shape: dict[torch.Size, dict[int, Tensor]] = defaultdict(dict)
            for row, view in batch:
                by_shape[view.shape][row] = view
            for same in by_shape.values():
                stacked = torch.stack(list(same.values())).to(convnet.mean.device)
                features[list(same)] = convnet(stacked, pooling).cpu()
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

    A row is NaN until it is written, so an interrupted extraction goes on where it stopped. Rows
    are written to the file and only read through a map: on a full disk, writing through one would
    kill the process.
    """
    path = cache_root() / 'features' / f'{_key(convnet, pooling, scale, paths)}.npy'
    with plain_failures(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix('.lock')):
            if not path.exists():
                _write_empty(path, len(paths), pooling.size(convnet))
        features = np.load(path, mmap_mode='r')
        rank, world_size = get_dist_info()
        # Ranks share the work; the second pass serves machines that do not share a disk.
        for share in (np.arange(rank, len(paths), world_size), np.arange(len(paths))):
            rows = share[np.isnan(features.sum(1))[share]]
            starts = range(0, len(rows), CHUNK)
            for first in tqdm(starts, f'features at {scale}', disable=None if starts else True):
                chunk = rows[first : first + CHUNK]
                values = extract(convnet, pooling, scale, [paths[row] for row in chunk])
                _write_rows(features, chunk, values.numpy())
            barrier()
    return features


def _write_empty(path: Path, rows: int, columns: int) -> None:
    with replacing(path) as staged, open(staged, 'wb') as file:
        header = dict(descr='<f4', fortran_order=False, shape=(rows, columns))
        np.lib.format.write_array_header_1_0(file, header)
        file.writelines(repeat(np.full(columns, np.nan, '<f4').tobytes(), rows))


def _write_rows(features: np.memmap, rows: np.ndarray, values: np.ndarray) -> None:
    with open(str(features.filename), 'r+b') as file:
        for row, row_values in zip(rows.tolist(), values, strict=True):
            file.seek(features.offset + row * features.strides[0])
            file.write(row_values.astype('<f4').tobytes())
