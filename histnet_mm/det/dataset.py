"""Prepared boxes as an mmdet data set."""

from typing import Any

from mmdet.datasets import BaseDetDataset
from mmdet.registry import DATASETS
from mmengine.config import Config

from histnet_mm.data.prepared import Prepared, check_class_count
from histnet_mm.data.writer import default_palette
from histnet_mm.engine.runner import HistRunner


@DATASETS.register_module()
class PreparedDetDataset(BaseDetDataset):
    """A split of what ``histnet-mm prepare`` wrote. No box is dropped, however small.

    Args:
        name: The folder under ``data/`` or ``$HISTNET_DATA``, or an absolute path.
        split: ``'train'``, ``'val'``, ``'trainval'`` or ``'test'``.
    """

    def __init__(self, name: str, split: str, **kwargs: Any) -> None:
        self.prepared, self.split = Prepared(name), split
        instances = self.prepared.annotation_file(split, 'instances')
        classes = self.prepared.info['objects']
        palette = [tuple(color) for color in default_palette(len(classes) + 1)[1:]]
        metainfo = dict(classes=classes, palette=palette)
        if kwargs.get('test_mode'):
            metainfo['instances_file'] = str(instances.absolute())
        super().__init__(metainfo=metainfo, **kwargs)

    @classmethod
    def _load_metainfo(cls, metainfo: dict) -> dict:
        return metainfo  # the host would read any string in it as a file of class names

    def load_data_list(self) -> list[dict]:
        coco = self.prepared.annotations(self.split, 'instances')
        labels = {category['id']: label for label, category in enumerate(coco['categories'])}
        images = {
            image['id']: dict(
                img_id=image['id'],
                img_path=str(self.prepared.root / 'images' / image['file_name']),
                width=image['width'],
                height=image['height'],
                instances=[],
            )
            for image in coco['images']
        }
        for annotation in coco['annotations']:
            x, y, width, height = annotation['bbox']
            instance = dict(
                bbox=[x, y, x + width, y + height],
                bbox_label=labels[annotation['category_id']],
                ignore_flag=annotation['iscrowd'],
            )
            if 'segmentation' in annotation:
                instance['mask'] = annotation['segmentation']
            images[annotation['image_id']]['instances'].append(instance)
        return list(images.values())


def check_classes(cfg: Config) -> None:
    if isinstance(head := (cfg.model.get('roi_head') or {}).get('bbox_head'), dict):
        setting = 'model.roi_head.bbox_head.num_classes'
        check_class_count(cfg, 'objects', head.get('num_classes'), setting)


HistRunner.remedies.append(check_classes)
