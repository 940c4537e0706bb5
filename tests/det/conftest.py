import json

import pytest
from PIL import Image


@pytest.fixture(scope='session')
def pets(tmp_path_factory):
    """Return a function that gives the data set config of four images with known boxes."""
    root = tmp_path_factory.mktemp('pets')
    (root / 'images').mkdir()
    sizes = {11: (200, 150), 12: (150, 200), 13: (200, 150), 14: (24, 20)}
    for number, size in sizes.items():
        Image.new('RGB', size).save(root / 'images' / f'{number}.png')
    names = {3: 'cat', 7: 'dog', 9: 'bird'}
    objects = [
        (11, 3, [10, 10, 40, 40], 0),
        (11, 7, [70, 20, 110, 110], 0),
        (12, 3, [5, 5, 50, 60], 0),
        (12, 9, [90, 90, 8, 8], 0),
        (14, 3, [2, 2, 10, 10], 1),
    ]
    coco = dict(
        info={},
        images=[
            dict(id=number, file_name=f'{number}.png', width=width, height=height)
            for number, (width, height) in sizes.items()
        ],
        categories=[dict(id=number, name=name) for number, name in names.items()],
        annotations=[
            dict(
                id=number,
                image_id=image,
                category_id=category,
                bbox=box,
                area=box[2] * box[3],
                iscrowd=crowd,
            )
            for number, (image, category, box, crowd) in enumerate(objects, start=1)
        ],
    )
    (root / 'train.instances.json').write_text(json.dumps(coco))
    info = dict(format=1, objects=[*names.values()], intensity=dict(low=0, high=4095))
    (root / 'dataset.json').write_text(json.dumps(info))
    pipeline = [dict(type='LoadImageFromFile'), dict(type='LoadAnnotations')]
    defaults = dict(type='PreparedDetDataset', name=str(root), split='train', pipeline=pipeline)
    defaults['serialize_data'] = False  # serialising runs the garbage collector, which is slow
    return lambda **options: defaults | options


@pytest.fixture
def build_data():
    from mmdet.registry import DATASETS
    from mmengine.registry import init_default_scope

    import histnet_mm.det  # noqa: F401

    init_default_scope('mmdet')
    return DATASETS.build
