"""Prepared boxes as an mmdet data set."""

from pathlib import Path
from typing import Any

from mmdet.datasets import BaseDetDataset
from mmdet.registry import DATASETS
from mmengine.fileio import load
from mmengine.logging import print_log

from histnet_mm.configuration.arguments import refuse_unknown
from histnet_mm.data.palettes import palette_for
from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError
from histnet_mm.tasks.prepared_split import PreparedSplit


@DATASETS.register_module()
class PreparedDetDataset(PreparedSplit, BaseDetDataset):
    """A split of what ``histnet-mm prepare`` wrote. No box is dropped, however small.

    Args:
        name: The folder under ``data/`` or ``$HISTNET_DATA``, or an absolute path.
        split: ``'train'``, ``'val'``, ``'trainval'`` or ``'test'``, or a ``.rest`` or ``.held``
            part of one.
        metainfo: Its ``classes`` choose and order the classes by name. Other objects are dropped.
        filter_cfg: As in mmdet, and for training only. ``filter_empty_gt`` drops images without
            objects, ``min_size`` drops small images, and ``bbox_min_size`` ignores small boxes.
        options: Those of mmdet's ``BaseDetDataset``, except the ones that name files.
    """

    def __init__(
        self,
        name: str,
        split: str,
        metainfo: dict | None = None,
        filter_cfg: dict | None = None,
        **options: Any,
    ) -> None:
        self.check_options(options)
        filter_cfg = {key: value for key, value in (filter_cfg or {}).items() if value}
        refuse_unknown('filter_cfg', filter_cfg, ('filter_empty_gt', 'min_size', 'bbox_min_size'))
        if filter_cfg and options.get('test_mode'):
            print_log('filter_cfg is not applied in test_mode: every image is scored.', 'current')
            filter_cfg = {}
        self.name, self.split = name, split
        super().__init__(
            metainfo=dict(metainfo or {}), filter_cfg=filter_cfg, **options | dict(lazy_init=True)
        )
        # mmdet's inferencers build the test set lazily, only to ask for a palette. Without the
        # data they get none, and use the checkpoint's.
        if (Prepared.folder(name) / 'dataset.json').is_file():
            self._open()
        if not options.get('lazy_init'):
            self.full_init()

    def _open(self) -> None:
        self.prepared = Prepared(self.name)
        instances = self.prepared.annotation_file(self.split, 'instances')
        names = self.prepared.info['objects']
        metainfo = self.describe(self._metainfo, names, palette_for(['background', *names])[1:])
        metainfo['palette'] = [tuple(color) for color in metainfo['palette']]
        if self.test_mode:  # a training set's metainfo goes into checkpoints, so it has no paths
            metainfo['instances_file'] = str(instances.absolute())
        self._metainfo: dict = metainfo

    def load_data_list(self) -> list[dict]:
        self._open()
        coco, classes = self.prepared.annotations(self.split, 'instances'), self.metainfo['classes']
        images = {image['id']: self._image(image) for image in coco['images']}
        labels = {
            category['id']: classes.index(category['name'])
            for category in coco['categories']
            if category['name'] in classes
        }
        for annotation in coco['annotations']:
            if (label := labels.get(annotation['category_id'])) is not None:
                images[annotation['image_id']]['instances'].append(
                    self._instance(annotation, label)
                )
        self._check_pipeline(list(images.values()))
        return list(images.values())

    def _image(self, image: dict) -> dict:
        info = dict(
            img_id=image['id'],
            img_path=str(self.prepared.root / 'images' / image['file_name']),
            width=image['width'],
            height=image['height'],
            instances=[],
        )
        if self.return_classes:
            prompt = dict(text=self._metainfo['classes'], caption_prompt=self.caption_prompt)
            info |= dict(prompt, custom_entities=True)
        return info

    def _instance(self, annotation: dict, label: int) -> dict:
        x, y, width, height = annotation['bbox']
        is_small = min(width, height) < self.filter_cfg.get('bbox_min_size', 0)
        instance = dict(
            bbox=[x, y, x + width, y + height],
            bbox_label=label,
            ignore_flag=int(annotation['iscrowd'] or is_small),
        )
        if 'segmentation' in annotation:
            instance['mask'] = annotation['segmentation']
        return instance

    def _check_pipeline(self, images: list[dict]) -> None:
        """Refuse a pipeline that loads what this data set cannot give it."""
        if any(getattr(step, 'with_seg', False) for step in self.pipeline.transforms):
            raise InputError('PreparedDetDataset gives no semantic masks. Remove with_seg=True.')
        if any(getattr(step, 'with_mask', False) for step in self.pipeline.transforms):
            for image in images:
                if not all('mask' in instance for instance in image['instances']):
                    raise InputError(
                        f'{image["img_path"]} has an object without an outline. Remove '
                        "with_mask=True, or prepare annotations that have COCO's segmentation."
                    )

    def keeps(self, image: dict) -> bool:
        if self.filter_cfg.get('filter_empty_gt') and not image['instances']:
            return False
        return min(image['width'], image['height']) >= self.filter_cfg.get('min_size', 0)

    def load_proposals(self) -> None:
        """Read ``DumpProposals``' file. The host refuses one that covers more than this split."""
        if not Path(self.proposal_file).is_file():
            raise InputError(f'proposal_file {self.proposal_file}: no such file.')
        proposals = {Path(path).name: boxes for path, boxes in load(self.proposal_file).items()}
        for image in self.data_list:
            name = Path(image['img_path']).name
            if name not in proposals:
                raise InputError(f'{self.proposal_file} has no proposals for {name}.')
            image['proposals'] = proposals[name]
