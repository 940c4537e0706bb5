"""Prepared masks as an mmseg data set."""

from typing import Any

from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError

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
class PreparedSegDataset(BaseSegDataset):
    """A split of what ``histnet-mm prepare`` wrote.

    Args:
        name: The folder under ``data/`` or ``$HISTNET_DATA``, or an absolute path.
        split: ``'train'``, ``'val'`` or ``'test'``.
        needs_sbd: Refuse a data set named ``voc2012`` that was prepared without SBD's masks.
    """

    def __init__(self, name: str, split: str, needs_sbd: bool = False, **kwargs: Any) -> None:
        self.prepared, self.split = Prepared(name), split
        if needs_sbd:
            require_sbd(self.prepared)
        self.prepared.annotation_file(split, 'masks')
        info = self.prepared.info
        super().__init__(metainfo=dict(classes=info['classes'], palette=info['palette']), **kwargs)

    def load_data_list(self) -> list[dict]:
        return [
            dict(
                img_path=str(self.prepared.root / 'images' / image),
                seg_map_path=str(self.prepared.root / 'masks' / mask),
                label_map=None,
                reduce_zero_label=False,
                seg_fields=[],
            )
            for image, mask in self.prepared.annotations(self.split, 'masks')
        ]
