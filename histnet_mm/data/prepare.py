"""What ``histnet-mm prepare`` does."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from histnet_mm.data.archives import unpack
from histnet_mm.data.captions import prepare_flickr8k
from histnet_mm.data.classes import Color
from histnet_mm.data.coco import prepare_coco
from histnet_mm.data.folder import Folder
from histnet_mm.data.images import Frame
from histnet_mm.data.scene_labelling import prepare_siftflow, prepare_stanford
from histnet_mm.data.voc import prepare_voc
from histnet_mm.data.writer import Writer, writing
from histnet_mm.errors import InputError
from histnet_mm.paths import data_root

PUBLIC: dict[str, Callable[[Sequence[Path], Writer], None]] = dict(
    siftflow=prepare_siftflow,
    stanford=prepare_stanford,
    voc2007=partial(prepare_voc, year=2007),
    voc2012=partial(prepare_voc, year=2012),
    coco=prepare_coco,
    flickr8k=prepare_flickr8k,
)


def prepare(
    kind: str,
    sources: Sequence[str | Path],
    name: str | None = None,
    void: int | Color | None = None,
    exif: Frame | None = None,
) -> tuple[Path, dict[str, int]]:
    """Check and convert archives or folders. Return the data set's folder and its split sizes.

    Args:
        kind: ``'folder'`` or one of ``PUBLIC``.
        name: The folder to make under ``data/`` or ``$HISTNET_DATA``; by default the kind, or a
            user's folder's own name.
        void: The value or colour of unlabelled pixels in a user's masks.
        exif: Which way up annotations were drawn on EXIF-rotated photos, if sizes cannot tell.
    """
    if kind != 'folder' and (kind not in PUBLIC or void is not None):
        raise InputError(f"The kind is 'folder', which alone takes --void, or one of {[*PUBLIC]}.")
    paths = [Path(source) for source in sources]
    if kind == 'folder' and len(paths) > 1:
        raise InputError(f'Give one folder or archive. Move what {paths[1]} holds into {paths[0]}.')
    target = data_root() / (name or (paths[0].resolve().stem if kind == 'folder' else kind))
    with writing(target, exif) as writer:
        roots = unpack(paths, writer.scratch)
        if kind == 'folder':
            Folder(roots, writer, void).prepare()
        else:
            PUBLIC[kind](roots, writer)
    return target, writer.counts
