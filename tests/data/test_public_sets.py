"""Miniatures of the official layouts."""

import io
import json
import shutil
import tarfile
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from histnet_mm import InputError
from histnet_mm.data import archives
from histnet_mm.data.palettes import voc_palette
from histnet_mm.data.prepare import prepare
from histnet_mm.data.splits import hold_out


def put(root, name, content=None):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        Image.new('RGB', (3, 2)).save(path)
    elif name.endswith('.mat'):
        savemat(path, content)
    elif name.endswith('.png'):
        Image.fromarray(np.array(content, 'u1')).save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content))


def masks(data, split):
    rows = data.annotations(split, 'masks')
    return {
        mask[:-4]: np.asarray(Image.open(data.root / 'masks' / mask)).tolist() for _, mask in rows
    }


def test_siftflow_from_a_zip(tmp_path, prepared):
    for name in 'abc':
        put(tmp_path, f'src/Images/spatial/{name}.jpg')
        put(
            tmp_path, f'src/SemanticLabels/spatial/{name}.mat', dict(S=np.array([[0.0, 1, 33]] * 2))
        )
    put(tmp_path, 'src/TestSet1.txt', 'spatial\\c.jpg\r\n')
    data = prepared('siftflow', [shutil.make_archive(tmp_path / 'sift', 'zip', tmp_path / 'src')])
    assert masks(data, 'test') == dict(c=[[255, 0, 32]] * 2)
    assert sorted([*masks(data, 'train'), *masks(data, 'val')]) == ['a', 'b']


def test_stanford_from_a_tar(tmp_path, prepared):
    for name in 'abcde':
        put(tmp_path, f'src/iccv09Data/images/{name}.jpg')
        put(tmp_path, f'src/iccv09Data/labels/{name}.regions.txt', '-1 0 7\n-2 3 3\n')
    data = prepared('stanford', [shutil.make_archive(tmp_path / 'iccv', 'gztar', tmp_path / 'src')])
    assert list(masks(data, 'test').values()) == [[[255, 0, 7], [255, 3, 3]]]
    assert len(masks(data, 'trainval')) == 4


def test_sbd_adds_training_masks_but_no_validation_image(tmp_path, prepared):
    voc = tmp_path / 'VOCdevkit/VOC2012'
    for name in 'abc':
        put(voc, f'JPEGImages/{name}.jpg')
        put(
            tmp_path,
            f'benchmark_RELEASE/dataset/cls/{name}.mat',
            dict(GTcls=dict(Segmentation=np.full((2, 3), 9))),
        )
    for split, name in dict(train='a', val='b', test='unlabelled').items():
        put(voc, f'ImageSets/Segmentation/{split}.txt', name)
    for name in 'ab':
        put(voc, f'SegmentationClass/{name}.png', [[1] * 3] * 2)
    data = prepared('voc2012', [tmp_path / 'VOCdevkit', tmp_path / 'benchmark_RELEASE'])
    assert masks(data, 'train') == dict(a=[[1] * 3] * 2, c=[[9] * 3] * 2)
    assert list(masks(data, 'val')) == ['b']
    assert data.info['palette'][15] == [192, 128, 128]


@pytest.mark.parametrize('karpathy', [None, 'json', 'lists'])
def test_coco_with_and_without_karpathys_splits(tmp_path, prepared, karpathy):
    src, names = tmp_path / 'src', {i: f'COCO_val2014_{i:012}.jpg' for i in range(1, 5)}
    for folder, ids in dict(train2014=[1], val2014=[2, 3, 4]).items():
        images = [dict(id=i, file_name=names[i]) for i in ids]
        for i in ids:
            put(src, f'{folder}/{names[i]}')
        boxes = [
            dict(image_id=i, category_id=90, bbox=[0, 0, 2, h], area=1.5)
            for i in ids
            for h in (0, 1)
        ]
        put(
            src,
            f'annotations/instances_{folder}.json',
            dict(images=images, annotations=boxes, categories=[dict(id=90, name='brush')]),
        )
        put(
            src,
            f'annotations/captions_{folder}.json',
            dict(images=images, annotations=[dict(image_id=i, caption='a\nbrush') for i in ids]),
        )
    splits = dict(train=1, restval=2, val=3, test=4)
    if karpathy == 'json':
        put(
            src,
            'dataset_coco.json',
            dict(images=[dict(split=s, filename=names[i]) for s, i in splits.items()]),
        )
    for split, i in splits.items() if karpathy == 'lists' else ():
        put(src, f'coco_{split}.txt', f'\ufeff{names[i]}\r\n')
    data = prepared('coco', [src])
    for split, ids in (
        dict(train=[1, 2], val=[3], test=[4]) if karpathy else dict(train=[1], val=[2, 3, 4])
    ).items():
        for kind in ('captions', 'instances'):
            assert [
                item['image_id'] for item in data.annotations(split, kind)['annotations']
            ] == ids
    assert data.annotations('val', 'instances')['annotations'][0]['area'] == 1.5


def test_flickr8k(tmp_path, prepared):
    for split, name in dict(train='a', dev='b', test='c').items():
        put(tmp_path, f'src/Flicker8k_Dataset/{name}.jpg')
        put(tmp_path, f'src/Flickr_8k.{split}Images.txt', f'{name}.jpg\n')
    put(
        tmp_path,
        'src/Flickr8k.token.txt',
        ''.join(f'{n}#0\tA {n} .\n' for n in ('a.jpg', 'b.jpg', 'c.jpg', 'b.jpg.1')),
    )
    data = prepared('flickr8k', [tmp_path / 'src'])
    assert [item['caption'] for item in data.annotations('val', 'captions')['annotations']] == [
        'A b.jpg .'
    ]


def test_archives_cannot_write_outside_or_exceed_the_limit(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / 'a.zip', 'w') as archive:
        archive.writestr('../escaped', 'x' * 100)
    with tarfile.open(tmp_path / 'a.tar', 'w') as tar:
        tar.addfile(tarfile.TarInfo('../escaped'), io.BytesIO())
    archives.unpack([tmp_path / 'a.zip'], tmp_path / 'out')
    with pytest.raises(InputError, match=r'a\.tar'):
        archives.unpack([tmp_path / 'a.tar'], tmp_path / 'out')
    assert not (tmp_path / 'escaped').exists()
    monkeypatch.setattr(archives, 'MAX_BYTES', 99)
    with pytest.raises(InputError, match='unpacks to over'):
        archives.unpack([tmp_path / 'a.zip'], tmp_path / 'big')
    assert not (tmp_path / 'big').exists()


def test_a_prepared_set_is_never_overwritten(folder):
    with pytest.raises(InputError, match='exists already'):
        prepare('folder', [folder], str(folder))


def test_splits_and_colours_never_change():
    assert hold_out(range(10), 2)[1] == [3, 7]
    assert voc_palette(4) == [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
