"""Every problem shows in one run, in the file's own words, and none shows as a Python error."""

import copy
import json
import random
import re
import shutil

import numpy as np
import pytest
from data.exporters import put, read_boxes, read_masks, report, stems
from data.test_round_trips import FORMATS, random_set

from histnet_mm import InputError
from histnet_mm.cli.main import main

COLORS = np.array([[155, 155, 155], [60, 16, 152], [132, 41, 246], [0, 0, 0]], 'u1')
LABELS = np.tile([0, 1, 1, 2, 2, 2, 2, 2, 2, 3], (20, 3))
GOOD = '0 0.5 0.5 0.2 0.2\n'
BAD = {
    **{
        f'images/{name}.png': np.full((20, 30, 3), shade, 'u1')
        for shade, name in enumerate('abcde')
    },
    'images/f.png': b'',
    'classes.txt': 'cat',
    'labels/a.txt': GOOD + '0 0.5 0.5 -0.20 0.2',
    'labels/b.txt': GOOD + '7 0.5 0.5 0.2 0.2\n0 15 10 6 4',
    'labels/c.txt': GOOD + '0 0,5 0,5 0,2 0,2',
    'labels/d.txt': GOOD + '0 0.4 0.4 0 0',
    'labels/e.txt': GOOD.encode('utf-16'),
    'labels/f.txt': GOOD,
}


def test_all_problems_are_listed_at_once(exported):
    with pytest.raises(InputError) as error:
        exported(BAD)
    for expected in (
        r'Found 6 problems',
        r'Empty boxes \(1\).*\n.*a\.txt.* 0 0.5 0.5 -0.20 0.2 ',
        r'b\.txt, line 2: the class 7',
        r'b\.txt, line 3 is "0 15 10 6 4"',
        r'c\.txt, line 2: a value is "0,5"',
        r'e\.txt is not UTF-8',
        r'f\.png is not a readable image',
    ):
        assert re.search(expected, str(error.value))


def test_skipped_boxes_and_files_are_recorded(exported):
    data = exported(BAD, skip_bad=True)
    boxes = read_boxes(data, 'train') | read_boxes(data, 'val')
    assert boxes == {shade: [('cat', 12, 8, 18, 12, 0)] for shade in range(4)}
    assert len([*data.root.glob('images/*')]) == 4
    for expected in ('-0.20', 'the class 7', 'e.txt', 'e.png', 'f.png', 'd.txt, line 2'):
        assert expected in report(data)


def colored(names='ab'):
    return {f'images/{n}.jpg': None for n in names} | {
        f'masks/{n}.png': COLORS[LABELS] for n in names
    }


@pytest.mark.parametrize(
    'own_list',
    [
        {},
        {
            'classes.json': dict(
                classes=[dict(title=t, color=f'#00000{n}') for n, t in enumerate('xy', 1)]
            )
        },
    ],
)
def test_the_colours_come_as_a_class_file(exported, tmp_path, own_list):
    with pytest.raises(InputError) as error:
        exported(colored() | own_list, skip_bad=True)
    text = str(error.value).split('\n\n')[-1]
    assert text.splitlines()[:2] == [
        'class_1 #8429F6  # 60% of the pixels',
        'class_2 #3C1098  # 20% of the pixels',
    ]
    edited = put(tmp_path, 'mine.txt', re.sub('class_[34]', '__ignore__', text))
    expected = np.array(['void', 'class_2', 'class_1', 'void'])[LABELS].tolist()
    assert read_masks(exported({}, classes=edited), 'val') == {0: expected}


def test_the_values_come_as_a_class_file(exported, tmp_path):
    masks = {f'masks/{name}.png': np.array([0, 40, 90, 255], 'u1')[LABELS] for name in 'ab'}
    with pytest.raises(InputError, match='no class list') as error:
        exported(colored() | masks)
    data = exported({}, classes=put(tmp_path, 'mine.txt', str(error.value).split('\n\n')[-1]))
    expected = np.array(['class_0', 'class_40', 'class_90', 'void'])[LABELS].tolist()
    assert read_masks(data, 'val') == {0: expected}


def test_the_command_says_what_it_found(tmp_path, capsys):
    for name, content in (colored() | {'notes.md': '', 'preview.jpg': None}).items():
        put(tmp_path / 'mine', name, content)
    classes = put(tmp_path, 'list.txt', 'land #8429F6\nhouse #3C1098\nsea #0000FF\nVoid 0 0 0')
    archive = shutil.make_archive(tmp_path / 'mine', 'zip', tmp_path / 'mine')
    flags = ['--classes', str(classes), '--void', '#9B9B9B', '--void', 'void']
    main(['prepare', 'folder', archive, '--name', str(tmp_path / 'out'), *flags])
    output = capsys.readouterr().out
    for expected in (
        'Format: masks\n',
        'train masks: 1 image\nval masks: 1 image\nThere is no test split',
        r'land +360 +360\n +house +120 +120\n +sea +0 +0\n +\(void\) +120 +120',
        r'1 file \(images without labels\): mine.zip/preview.jpg',
        r'1 file .*: mine.zip/notes.md',
        'these classes have no pixels: sea',
    ):
        assert re.search(expected, output)


def test_an_image_that_lacks_its_mask_is_a_problem(exported):
    files = colored() | {'images/c.jpg': None, 'classes.txt': 'a #9B9B9B\nb #3C1098\nc #8429F6'}
    with pytest.raises(InputError, match=r'c\.jpg has no labels'):
        exported(files, void=(0, 0, 0))
    assert stems(exported({}, void=0, skip_bad=True)) == dict(train=['a'], val=['b'])


def test_images_in_different_units_are_refused(exported):
    ramp = np.linspace(0, 1, 600).reshape(20, 30)
    files = {'a.tif': ramp.astype('f4'), 'b.tif': (ramp * 4095).astype('u2')}
    with pytest.raises(InputError, match=r'float32, uint16.*a\.tif'):
        exported(files | {'captions.csv': 'image,caption\na,one\nb,two'})


JUNK = [None, '', 'x', -1, 1e300, 10**30, [], {}, [[]], [None], {'a': 1}, True, [1, 2, 3], '1,5']


def damaged(text, suffix, generator):
    """Replace or drop one value, wherever it is."""
    if suffix != '.json':
        word = generator.choice([*re.finditer(r'[\w.]+', text)] or [re.match('', '')])
        return text[: word.start()] + str(generator.choice(JUNK)) + text[word.end() :]
    content = parent = json.loads(text)
    while True:
        key = generator.choice([*parent] if isinstance(parent, dict) else range(len(parent)))
        if not (isinstance(parent[key], list | dict) and parent[key] and generator.random() < 0.85):
            break
        parent = parent[key]
    parent[key] = copy.deepcopy(generator.choice(JUNK))
    if generator.random() < 0.2:
        del parent[key]
    return json.dumps(content)


@pytest.mark.parametrize('name', FORMATS)
def test_damaged_files_never_show_a_python_error(tmp_path, prepared, name):
    FORMATS[name][0](source := tmp_path / 'source', *random_set(0))
    generator, refused = random.Random(name), 0
    files = sorted(path for path in source.rglob('*.*') if path.suffix != '.png')
    for _ in range(12):
        path = generator.choice(files)
        text = path.read_text('utf-8')
        path.write_text(damaged(text, path.suffix, generator), 'utf-8')
        try:
            prepared(sources=[source], skip_bad=generator.random() < 0.3)
        except InputError as error:
            refused += 1
            assert not re.search(r'Error|NoneType|<class|Errno', str(error))
        path.write_text(text, 'utf-8')
    assert refused or name == 'grey_masks'
