import json

import pytest

from histnet_mm import InputError
from histnet_mm.det.dataset import PreparedDetDataset

XML = """<annotation><size><width>30</width><height>20</height></size>
<object><name>dog</name><difficult>0</difficult>
<bndbox><xmin>3.5</xmin><ymin>2</ymin><xmax>9</xmax><ymax>7</ymax></bndbox></object></annotation>"""
INSTANCES = [dict(bbox=[2.5, 1, 8, 6], bbox_label=0, ignore_flag=0)]


def write_xml(folder, text):
    (folder / 'annotations').mkdir()
    (folder / 'annotations/a.xml').write_bytes(text.encode())
    (folder / 'annotations/b.xml').write_text(XML)


def instances(data):
    assert data.info['objects'] == ['dog']
    return PreparedDetDataset(str(data.root), 'train').get_data_info(0)['instances']


@pytest.mark.parametrize(
    ('old', 'new'),
    [
        ('dog', 'Dog'),
        ('dog', '\n dog '),
        ('<difficult>0</difficult>', '<difficult/>'),
        ('<difficult>0</difficult>', ''),
        ('>30<', '>30.0<'),
        ('>30<', '>0<'),
        ('<annotation>', '\ufeff<?xml version="1.0"?>\r\n<annotation xmlns="urn:tool">'),
        ('</object>', '<part><name>head</name><bndbox/></part></object>'),
    ],
)
def test_xml_keeps_small_and_fractional_boxes_however_it_is_saved(folder, prepared, old, new):
    write_xml(folder, XML.replace(old, new))
    assert instances(prepared()) == INSTANCES


@pytest.mark.parametrize(
    ('old', 'new', 'message'),
    [
        ('>9<', '>3.5<', 'empty'),
        ('>9<', '>2<', 'inverted'),
        ('>9<', '>nan<', 'plain number'),
        ('3.5', '3,5', 'plain number'),
        ('dog', 'cat', 'not a class'),
        ('</annotation>', '', 'well-formed'),
    ],
)
def test_a_bad_box_names_its_file(folder, prepared, old, new, message):
    write_xml(folder, XML.replace(old, new))
    (folder / 'classes.txt').write_text('__background__\ndog')
    with pytest.raises(InputError, match=rf'a\.xml.*{message}'):
        prepared()


def coco(**changes):
    return dict(
        images=[
            dict(id=7, file_name='images\\a.jpg', width=30.0, height='20'),
            dict(id=0, file_name='b.jpg'),
        ],
        annotations=[dict(image_id='7', category_id=0, bbox=[2.5, 1, 5.5, 5]) | changes],
        categories=[dict(id=0, name=' dog')],
    )


@pytest.mark.parametrize('encoding', ['utf-8', 'utf-8-sig', 'utf-16'])
def test_json_needs_no_area_ids_or_crowd_flags(folder, prepared, encoding):
    (folder / 'instances.json').write_text(json.dumps(coco()), encoding)
    assert instances(prepared()) == INSTANCES


@pytest.mark.parametrize(
    'changes', [dict(bbox=[1, 1, 0, 4]), dict(bbox=[1, 2]), dict(category_id=3), dict(image_id=8)]
)
def test_bad_json_is_named(folder, prepared, changes):
    (folder / 'instances.json').write_text(json.dumps(coco(**changes)))
    with pytest.raises(InputError, match=r'instances\.json'):
        prepared()


@pytest.mark.parametrize(
    'table',
    [
        'image,caption\na.jpg,"A dog, running."\nb.jpg,A cat\n',
        '\ufeffImage;Caption\r\n;\r\na.jpg;A dog, running.\r\n\r\nb.jpg;A cat\r\n',
        'My photos\n\nid\tCAPTION\tfile name\n1\t"A dog,\n running."\ta\n2\tA cat\tb\n',
        'sep=,\nimage, caption,,\na.jpg, "A dog, running.",,\nb.jpg, A cat,,\n',
    ],
)
def test_caption_tables(folder, prepared, table):
    (folder / 'captions.csv').write_bytes(table.encode())
    assert [a['caption'] for a in prepared().annotations('train', 'captions')['annotations']] == [
        'A dog, running.'
    ]


@pytest.mark.parametrize(
    ('table', 'message'),
    [
        ('image,caption\nb.jpg,A cat\na.jpg,A dog, running\n', 'line 3: too many'),
        ('image,caption\na.jpg,"A dog\nb.jpg,A cat\n', 'line 3'),
        ('image,caption\na.jpg,\n', 'line 2.*empty'),
        ('a.jpg,A dog\n', 'no header'),
    ],
)
def test_doubtful_tables_are_refused(folder, prepared, table, message):
    (folder / 'captions.csv').write_text(table)
    with pytest.raises(InputError, match=message):
        prepared()


def test_captions_without_an_image_are_counted_and_named(folder, prepared, caplog):
    (folder / 'captions.tsv').write_text(
        'image\tcaption\na\tone\nb\ttwo\ngone.jpg\tx\ngone.jpg\ty\n'
    )
    prepared()
    assert 'left out 2 captions whose image is missing: gone.jpg' in caplog.text


def test_a_tools_json_in_annotations_and_linked_folders(folder, prepared, tmp_path):
    (folder / 'annotations').mkdir()
    (folder / 'annotations/instances_default.json').write_text(json.dumps(coco()))
    (folder / 'images').rename(tmp_path / 'photos')
    (folder / 'images').mkdir()
    (folder / 'images/images').symlink_to(tmp_path / 'photos')
    assert instances(prepared()) == INSTANCES
