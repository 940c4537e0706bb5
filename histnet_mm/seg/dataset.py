"""Prepared masks as an mmseg data set."""

from typing import Any

from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS

from histnet_mm.data.prepared import Prepared


@DATASETS.register_module()
class PreparedSegDataset(BaseSegDataset):
    """A split of what ``histnet-mm prepare`` wrote.

    Args:
        name: The folder under ``data/`` or ``$HISTNET_DATA``, or an absolute path.
        split: ``'train'``, ``'val'`` or ``'test'``.
    """

    def __init__(self, name: str, split: str, **kwargs: Any) -> None:
        self.prepared, self.split = Prepared(name), split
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
