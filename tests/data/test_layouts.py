"""Which files belong together, and which split they are in."""

import shutil
import zipfile

import numpy as np
import pytest
from data.exporters import put, read_masks, report, stems

from histnet_mm import InputError
from histnet_mm.data.formats.voc import VOC_OBJECTS
from histnet_mm.data.prepare import prepare

CLASSES = {'classes.txt': 'sky\nroad\ncar'}
MASK = np.ones((20, 30), 'u1')
BOX = '0 0.5 0.5 0.5 0.5'


def pairs(image, mask, names='ab'):
    return {image.format(n): None for n in names} | {mask.format(n): MASK for n in names}


def xml(*names):
    box = '<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox>'
    objects = ''.join(f'<object><name>{name}</name>{box}</object>' for name in names)
    return f'<annotation>{objects}</annotation>'


@pytest.mark.parametrize(
    ('image', 'mask'),
    [
        ('{split}/images/{n}.png', '{split}/masks/{n}.png'),
        ('Images/{split}/{n}.png', 'Annotations/{split}/{n}.PNG'),
        ('img_dir/{split}/{n}.png', 'ann_dir/{split}/{n}.tif'),
        ('{split}_images/{n}.png', '{split}_masks/{n}.png.png'),
        ('{split}/{n}.png', '{split}annot/{n}.png'),
        ('{split}/default/{n}.png', '{split}/defaultannot/{n}.png'),
        ('seg_{split}/{n}.png', 'seg_{split}_masks/{n}.png'),
        ('{split}/{n}_sat.png', '{split}/{n}_mask.png'),
        ('{split}/object_{n}.png', '{split}/object_{n}_mask.png'),
        ('{split}/image_{n}.png', '{split}/label_{n}.png'),
        ('{split}/{n}/img.png', '{split}/{n}/label.png'),
        ('images/{n}.png', 'masks/{split}/{n}.png'),
        ('ISIC_{split}_Input/{n}.png', 'ISIC_{split}_GroundTruth/{n}_segmentation.png'),
        (
            'leftImg8bit/{split}/ulm/{n}_leftImg8bit.png',
            'gtFine/{split}/ulm/{n}_gtFine_labelIds.png',
        ),
        ('{split}/701_StillsRaw_full/{n}.png', '{split}/LabeledApproved_full/{n}_L.png'),
    ],
)
def test_a_folder_for_each_split(exported, image, mask):
    files = dict(CLASSES)
    for n, split in enumerate(['Training', 'valid', 'test']):
        files[image.format(split=split, n=n)] = np.full((2, 2, 3), n, 'u1')
        files[mask.format(split=split, n=n)] = np.full((2, 2), n, 'u1')
    data = exported(files)
    for n, (split, name) in enumerate(dict(train='sky', val='road', test='car').items()):
        assert read_masks(data, split) == {n: [[name] * 2] * 2}


@pytest.mark.parametrize(
    'line',
    [
        '{}',
        '"D:\\my photos\\pics\\{}.JPG"',
        '/home/test/pics/{0}.jpg /home/test/truths/{0}.png',
        'image,mask\n{0}.jpg,{0}.png',
        '# by hand\npics/{0}.jpg\ttruths/{0}.png\t17',
        '{0} 1',
    ],
)
def test_lists(exported, line):
    masks = 'truths' if '.png' in line else 'masks'  # no folder's name says what the first holds
    lists = {'my_train.txt': line.format('a'), 'my_valid.txt': line.format('c')}
    data = exported(CLASSES | pairs('pics/{}.jpg', masks + '/{}.png', 'abc') | lists)
    assert stems(data) == dict(train=['a'], val=['c'])
    assert 'images in no split list' in report(data) and 'b.jpg' in report(data)


def test_only_a_validation_list(exported):
    data = exported(
        CLASSES | pairs('images/{}.jpg', 'labels/{}_P.png', 'abc') | {'valid.txt': 'b.jpg'}
    )
    assert stems(data) == dict(train=['a', 'c'], val=['b'])


def test_pascal_vocs_own_layout(exported):
    files = {f'JPEGImages/{n}.jpg': None for n in 'abcde'}
    files |= {f'Annotations/{n}.xml': xml(*VOC_OBJECTS) for n in 'abcd'}
    files |= {
        f'Segmentation{kind}/{n}.png': MASK * 15 for n in 'bc' for kind in ('Class', 'Object')
    }
    lists = {'Main/trainval': 'a\nb\nc', 'Main/val': 'c', 'Main/test': 'd', 'Layout/train': 'd 1'}
    lists |= {'Segmentation/train': 'b', 'Segmentation/val': 'c', 'Main/cat_val': 'a -1'}
    data = exported(files | {f'ImageSets/{name}.txt': text for name, text in lists.items()})
    assert stems(data, 'instances') == dict(train=['a', 'b'], val=['c'], test=['d'])
    assert stems(data) == dict(train=['b'], val=['c'])
    assert read_masks(data, 'val')[0][0][0] == 'person'


@pytest.mark.parametrize('test', ['b', 'c'])
def test_validation_images_and_unlabelled_ones_make_no_test_split(exported, test):
    lists = {'train.txt': 'a', 'val.txt': 'b', 'test.txt': test, 'images/c.jpg': None}
    data = exported(CLASSES | pairs('images/{}.jpg', 'masks/{}.png') | lists)
    assert stems(data) == dict(train=['a'], val=['b'])
    assert 'no test split' in report(data) and 'c.jpg' in report(data)


def test_a_data_yaml_that_validates_on_its_training_images(exported):
    files = {f'images/train2017/{n}.jpg': None for n in 'ab'}
    files |= {f'labels/train2017/{n}.txt': BOX for n in 'abz'}
    settings = 'train: images/train2017\nval: images/train2017\ntest:\nnames: [cat]'
    data = exported(files | {'coco8.yaml': settings, 'hyp.yaml': 'lr: 1'})
    assert stems(data, 'instances') == dict(train=['a'], val=['b'])
    assert '1 file (labels whose image is missing)' in report(data) and 'z.txt' in report(data)


def test_a_missing_image_is_not_replaced_by_its_namesake(exported):
    files = CLASSES | pairs('train/images/{}.jpg', 'train/masks/{}.png')
    data = exported(
        files | pairs('val/images/{}.jpg', 'val/masks/{}.png', 'a') | {'val/masks/b.png': MASK}
    )
    assert stems(data) == dict(train=['a-train', 'b'], val=['a-val'])
    assert 'val/masks/b.png' in report(data)


def scenes(count):
    files = dict(CLASSES)
    for scene in range(count):
        files |= pairs(f'Tile {scene}/images/{{}}.jpg', f'Tile {scene}/masks/{{}}.png', 'abc')
    return files


def test_a_scenes_tiles_are_held_out_together(exported):
    assert stems(exported(scenes(5)))['val'] == ['a-Tile 3', 'b-Tile 3', 'c-Tile 3']
    assert len(stems(exported({}, hold_out='images'))['val']) == 1
    only_cars = {'Tile 3/masks/a.png': MASK * 2}
    assert stems(exported(only_cars))['val'] == ['a-Tile 2', 'b-Tile 2', 'c-Tile 2']


def test_few_folders_are_held_out_on_request(exported):
    assert len(stems(exported(scenes(2)))['val']) == 1
    assert len(stems(exported({}, hold_out='folders'))['val']) == 3


def test_all_tasks_hold_out_the_same_images(exported):
    names = [f'{n:02}' for n in range(20)]
    captions = 'image,caption\n' + ''.join(f'{name},a road\n' for name in names[1:])
    data = exported(
        CLASSES | pairs('images/{}.jpg', 'masks/{}.png', names) | {'captions.csv': captions}
    )
    assert stems(data)['val'] == stems(data, 'captions')['val']
    assert 'no captions' in report(data)


def test_two_formats_are_two_readings(exported):
    files = {f'images/{n}.jpg': None for n in 'ab'} | {f'yolo/{n}.txt': BOX for n in 'ab'}
    with pytest.raises(
        InputError, match=r'(?s)2 images.*--format voc or --format yolo.*mine/train'
    ):
        exported(files | {f'voc/{n}.xml': xml('RBC') for n in 'ab'})
    assert exported({}, formats=['voc']).info['objects'] == ['RBC']


def test_two_kinds_of_mask_are_two_readings(exported):
    files = pairs('images/{}.jpg', 'gt/{}_color.png') | pairs('images/{}.jpg', 'gt/{}_labelIds.png')
    with pytest.raises(InputError, match=r"(?s)a_color.*a_labelIds.*--ignore '\*_labelIds.png'"):
        exported(CLASSES | files)
    assert '2 files (passed over by --ignore)' in report(exported({}, ignore=['*_labelIds.png']))


def test_a_folder_without_labels_is_shown_a_layout(exported):
    with pytest.raises(InputError, match=r'(?s)2 \.jpg files.*mine/train/images'):
        exported({'cats/a.jpg': None, 'dogs/a.jpg': None})


def test_folders_called_mask_may_hold_images(exported):
    files = {f'{folder}/{folder[0]}.png': None for folder in ('mask', 'no_mask', 'other')}
    data = exported(files | {name.replace('png', 'xml'): xml('face') for name in files})
    assert sum(map(len, stems(data, 'instances').values())) == 3


def test_images_and_labels_as_two_sources(tmp_path, monkeypatch):
    for name, content in (CLASSES | pairs('photos/{}.jpg', 'masks/{}.png')).items():
        put(tmp_path / 'mine', name, content)
    with zipfile.ZipFile(tmp_path / 'export.zip', 'w') as archive:
        for name in 'ab':
            archive.write(tmp_path / f'mine/masks/{name}.png', f'SegmentationClass\\{name}.png')
    monkeypatch.chdir(tmp_path / 'mine')
    monkeypatch.setenv('HISTNET_DATA', 'data')
    counts = {'train masks': 1, 'val masks': 1}
    assert prepare('folder', ['photos', '../export.zip', 'classes.txt'], 'first')[1] == counts
    assert prepare('folder', ['photos', 'masks'], classes='classes.txt')[0].name == 'mine'
    assert prepare('folder', ['.'], 'again')[1] == counts  # though it now holds data/


def test_an_archive_for_each_split(tmp_path, prepared):
    for name, content in (CLASSES | pairs('images/{}.jpg', 'masks/{}.png')).items():
        put(tmp_path / 'source', name, content)
    archives = [
        shutil.make_archive(tmp_path / s, 'zip', tmp_path / 'source') for s in ('train', 'val')
    ]
    expected = dict(train=['a-train', 'b-train'], val=['a-val', 'b-val'])
    assert stems(prepared(sources=archives)) == expected
    assert (
        stems(prepared(sources=[(tmp_path / 'source').rename(tmp_path / 'train'), archives[1]]))
        == expected
    )


def test_a_data_yaml_that_names_lists(exported):
    files = {f'images/all/{n}.jpg': None for n in 'abc'} | {
        f'labels/all/{n}.txt': BOX for n in 'ac'
    }
    lists = {'train.txt': 'data/images/all/a.jpg\n./images/all/b.jpg', 'fold2.txt': 'all/c.jpg'}
    data = exported(files | lists | {'data.yaml': 'train: train.txt\nval: fold2.txt\nnames: [cat]'})
    assert stems(data, 'instances') == dict(train=['a', 'b'], val=['c'])
