"""Public data sets, in the layouts that their publishers use."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from histnet_mm.data.public.coco import prepare_coco
from histnet_mm.data.public.flickr8k import prepare_flickr8k
from histnet_mm.data.public.scene_labelling import prepare_siftflow, prepare_stanford
from histnet_mm.data.public.voc import prepare_voc
from histnet_mm.data.writer import Writer

PUBLIC: dict[str, Callable[[Sequence[Path], Writer], None]] = dict(
    siftflow=prepare_siftflow,
    stanford=prepare_stanford,
    voc2007=partial(prepare_voc, year=2007),
    voc2012=partial(prepare_voc, year=2012),
    coco=prepare_coco,
    flickr8k=prepare_flickr8k,
)
