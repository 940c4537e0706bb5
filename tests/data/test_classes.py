import pytest
from data.exporters import put

from histnet_mm import InputError
from histnet_mm.data.class_formats import read_classes
from histnet_mm.data.legend import Legend, parse_void

NAMES = ['old road', 'no']
COLORS = [(128, 64, 0), (0, 0, 10)]


@pytest.mark.parametrize(
    ('name', 'text', 'colors', 'values'),
    [
        ('a.txt', '# mine\n"old road",\nno\n', None, None),
        ('a.txt', 'old road 128 64 0\nno: (0, 0, 10)  # 3% of the pixels', COLORS, None),
        ('a.txt', '128 64 0\told road\n#00000a no', COLORS, None),
        ('a.txt', '# label:color\nold road:128,64,0::\nno:0,0,10:head,hand:', COLORS, None),
        ('a.txt', '0 old road 128 64 0\n1 no 0 0 10', COLORS, [0, 1]),
        ('a.txt', '7: old road\n3: no', None, [7, 3]),
        ('a.csv', 'old road,7\nno,3', None, [7, 3]),
        ('a.csv', 'Classes\n\nName;B;G;R\nold road;0;64;128\n;;;\nno;10;0;0', COLORS, None),
        ('a.csv', 'name,r,g,b,class_11\nold road,128,64,0,1\nno,0,0,10,0', COLORS, None),
        ('a.csv', 'Pixel Value, Class\n7, old road\n3.0, no', None, [7, 3]),
        ('a.csv', 'name,r,g,b\n"old\nroad",1.28E+02,64.0,0\nno,0,0,10', COLORS, None),
        ('a.csv', 'class\nold road\nno', None, None),
        ('a.yaml', 'nc: 2\nnames: [old road, no]', None, None),
        ('a.yaml', 'names:\n  10: no\n  9: old road', None, [9, 10]),
        ('a.json', '{"old road": [128, 64, 0], "no": "#00000A"}', COLORS, None),
        (
            'a.json',
            '{"categories": [{"id": 7, "name": "old road"}, {"id": 3, "name": "no"}]}',
            None,
            [7, 3],
        ),
    ],
)
def test_class_files(tmp_path, name, text, colors, values):
    expected = zip(NAMES, colors or [None] * 2, values or [None] * 2, strict=True)
    assert read_classes(put(tmp_path, name, text)).entries == tuple(expected)


@pytest.mark.parametrize(
    'names', [['10 euro', '20 cent'], ['1 euro', '2 euro'], ['0', '1'], ['class', 'name']]
)
def test_names_may_look_like_numbers_or_a_header(tmp_path, names):
    assert read_classes(put(tmp_path, 'a.txt', '\n'.join(names))).objects == names


@pytest.mark.parametrize(
    ('name', 'text', 'message'),
    [
        ('a.txt', 'a 1 2 3\nb', "'b' has no colour"),
        ('a.txt', 'a 1 2 3\nb 1 2 3', 'the same colour'),
        ('a.txt', 'a 1 2 300', '"1 2 300"'),
        ('a.txt', '\n', 'no class'),
        ('a.csv', 'Pixel Value\n0\n1', 'no column called name'),
        ('a.yaml', 'names: [a', 'not valid YAML at line 1'),
        ('a.yaml', 'train: images', 'no class'),
        ('a.yaml', 'names:\n  0: a\n  0: b', 'twice'),
    ],
)
def test_doubtful_class_files(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_classes(put(tmp_path, name, text))


@pytest.mark.parametrize(
    ('text', 'void', 'values'),
    [
        ('a\nb\nc', ['3'], {0: 0, 1: 1, 2: 2, 3: 255}),
        ('a\nb\nc\nUnlabelled', ['3'], {0: 0, 1: 1, 2: 2, 3: 255}),
        ('a\nb\nc', ['0', '2'], {0: 255, 1: 0, 2: 255, 3: 1, 4: 2}),
        ('edge\na\nb\nc', ['EDGE'], {0: 255, 1: 0, 2: 1, 3: 2}),
        ('__ignore__\na\nb\nc', [], {-1: 255, 0: 0, 1: 1, 2: 2}),
        ('5: a\n6: b\n7: c\n8: b', [], {5: 0, 6: 1, 7: 2, 8: 1}),
    ],
)
def test_what_mask_values_stand_for(tmp_path, text, void, values):
    legend = Legend(read_classes(put(tmp_path, 'a.txt', text)), parse_void(void), names := [])
    assert (names, legend.values) == (['a', 'b', 'c'], values | {255: 255})
