"""Prepared masks as an mmseg data set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS
from PIL import Image

from histnet_mm.data.prepared import VOID, Prepared
from histnet_mm.errors import InputError
from histnet_mm.tasks.prepared_split import PreparedSplit

VOC2012_OWN_TRAINING_MASKS = 1464


def require_sbd(prepared: Prepared) -> None:
    """Refuse a ``voc2012`` without SBD, whose masks join ``train`` but not VOC's ``trainval``."""
    if prepared.root.name != 'voc2012':
        return
    train = {image for image, _ in prepared.annotations('train', 'masks')}
    if (prepared.root / 'trainval.masks.json').is_file():
        has_sbd = bool(train - {image for image, _ in prepared.annotations('trainval', 'masks')})
    else:
        has_sbd = len(train) > VOC2012_OWN_TRAINING_MASKS
    if not has_sbd:
        raise InputError(
            f"{prepared.root} has only VOC's own {len(train)} training masks, but this config is "
            "for SBD's too. Prepare it again with SBD's benchmark.tgz among the sources, or set "
            'train_dataloader.dataset.needs_sbd=False.'
        )


@DATASETS.register_module()
class PreparedSegDataset(PreparedSplit, BaseSegDataset):
    """A split of what ``histnet-mm prepare`` wrote.

    Args:
        name: The folder under ``data/`` or ``$HISTNET_DATA``, or an absolute path.
        split: ``'train'``, ``'val'`` or ``'test'``, or a ``.rest`` or ``.held`` part of one.
        metainfo: Its ``classes`` choose and order the classes by name. The others become void.
        reduce_zero_label: Make the first class void, and number the others from 0.
        needs_sbd: Refuse a data set named ``voc2012`` that was prepared without SBD's masks.
        options: Those of mmseg's ``BaseSegDataset``, except the ones that name files.
    """

    def __init__(
        self,
        name: str,
        split: str,
        metainfo: dict | None = None,
        reduce_zero_label: bool = False,
        needs_sbd: bool = False,
        **options: Any,
    ) -> None:
        self.check_options(options)
        _refuse_idle_options(options)
        self.prepared, self.split = Prepared(name), split
        self.prepared.annotation_file(split, 'masks')
        if needs_sbd:
            require_sbd(self.prepared)
        first, info = int(reduce_zero_label), self.prepared.info
        self.stored_classes = info['classes'][first:]
        metainfo = self.describe(metainfo, self.stored_classes, info['palette'][first:])
        super().__init__(metainfo=metainfo, reduce_zero_label=reduce_zero_label, **options)
        for step in self.pipeline.transforms:
            if getattr(step, 'reduce_zero_label', None) not in (None, reduce_zero_label):
                raise InputError(
                    f'{type(step).__name__} and the data set disagree about reduce_zero_label. '
                    'Set it on the data set alone.'
                )

    def get_label_map(self, classes: Sequence[str]) -> dict[int, int] | None:
        """Map stored labels to those of ``classes``. The host knows only a class's own names."""
        if classes == self.stored_classes:
            return None
        labels = {name: label for label, name in enumerate(classes)}
        return {old: labels.get(name, VOID) for old, name in enumerate(self.stored_classes)}

    def load_data_list(self) -> list[dict]:
        return [
            dict(
                img_path=str(self.prepared.root / 'images' / image),
                seg_map_path=str(self.prepared.root / 'masks' / mask),
                label_map=self.label_map,
                reduce_zero_label=self.reduce_zero_label,
                seg_fields=[],
            )
            for image, mask in self.prepared.annotations(self.split, 'masks')
        ]

    def get_cat_ids(self, idx: int) -> list[int]:
        """Return the labels that occur in a mask, for ``ClassBalancedDataset``."""
        with Image.open(self.get_data_info(idx)['seg_map_path']) as mask:
            present = np.flatnonzero(mask.histogram()[:VOID])
        stored = self.prepared.info['classes']
        names = {stored[label] for label in present}
        return [label for label, name in enumerate(self._metainfo['classes']) if name in names]


def _refuse_idle_options(options: dict[str, Any]) -> None:
    """Refuse what mmseg's data sets accept and never read."""
    if options.get('filter_cfg'):
        raise InputError('mmseg reads no filter_cfg. Choose images with indices instead.')
    if options.get('ignore_index', VOID) != VOID:
        raise InputError(
            f'ignore_index is {options["ignore_index"]}, but prepared masks mark void with {VOID}. '
            'To ignore a class, leave it out of metainfo.classes.'
        )
