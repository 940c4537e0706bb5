"""``histnet-mm publish``: a checkpoint as a model zoo wants it."""

import hashlib
from pathlib import Path

from histnet_mm import __version__
from histnet_mm.checkpoints.loading import FORMAT, read_checkpoint
from histnet_mm.checkpoints.saving import plain, serialized
from histnet_mm.errors import InputError
from histnet_mm.files import replacing


def publish(checkpoint: str | Path, out: str | Path, half: bool = False) -> Path:
    """Keep the weights and class names, and write them as ``OUT-HASH.pth``.

    Args:
        half: Store large weights in fp16. Small ones, such as variances and bins, need fp32.
    """
    saved, out = read_checkpoint(str(checkpoint)), Path(out)
    weights = {}
    for key, tensor in saved.get('state_dict', saved).items():
        if half and tensor.is_floating_point() and tensor.ndim > 1 and tensor.numel() > 4096:
            tensor = tensor.half()
        if not tensor.isfinite().all():
            raise InputError(f'{checkpoint}: {key} is not finite{" in fp16" if half else ""}.')
        weights[key] = tensor.contiguous().clone()
    kept = ('dataset_meta', 'CLASSES', 'PALETTE')
    meta = {key: plain(value) for key, value in saved.get('meta', {}).items() if key in kept}
    meta['histnet_mm'] = dict(format=FORMAT, version=__version__, published=True)
    content = serialized(dict(meta=meta, state_dict=weights))
    digest = hashlib.sha256(content).hexdigest()[:8]
    path = out.with_name(f'{out.name.removesuffix(".pth")}-{digest}.pth')
    with replacing(path) as partial:
        partial.write_bytes(content)
    return path
