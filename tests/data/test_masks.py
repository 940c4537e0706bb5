import unicodedata

import numpy as np
import pytest
from PIL import Image

from histnet_mm import InputError

LABELS = np.tile(np.array([0, 1, 2, 255, 1, 1], 'u1'), (20, 5))
LABELS[:5] = 0
COLORS = np.zeros((256, 3), 'u1')
COLORS[[0, 1, 2, 255]] = (10, 20, 30), (200, 0, 0), (0, 200, 0), (9, 9, 200)
COLORED = 'sky 10 20 30\nforêt,200,0,0\nold road #00c800\n'


def paletted(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(bytes(np.array(palette, 'u1')))
    return image


def write(folder, mask, classes='sky\nforêt\nold road\n', other=None):
    (folder / 'masks').mkdir(exist_ok=True)
    for name, content in dict(a=mask, b=mask if other is None else other).items():
        (content if isinstance(content, Image.Image) else Image.fromarray(content)).save(
            folder / f'masks/{name}.png'
        )
    (folder / 'classes.txt').write_bytes(classes.encode())


def first(data):
    ((image, mask),) = data.annotations('train', 'masks')
    return Image.open(data.root / 'images' / image), np.asarray(
        Image.open(data.root / 'masks' / mask)
    )


REORDERED = np.array([2, 0, 3, *[1] * 253], 'u1')[LABELS]
SAME = dict(
    grey=(LABELS, {}),
    sixteen_bit=(LABELS.astype('u2'), {}),
    palette=(paletted(LABELS, COLORS), {}),
    grey_as_rgb=(np.dstack([LABELS] * 3), {}),
    optimised_grey=(paletted(REORDERED, [[v] * 3 for v in (1, 255, 0, 2)]), {}),
    rgb=(COLORS[LABELS], dict(void=(9, 9, 200))),
    rgba=(Image.fromarray(COLORS[LABELS]).convert('RGBA'), dict(void=(9, 9, 200))),
    optimised_rgb=(paletted(REORDERED, COLORS[[1, 255, 0, 2]]), dict(void=(9, 9, 200))),
    void_zero=(LABELS + 1, dict(void=0)),
    void_65535=(np.where(LABELS == 255, 65535, LABELS.astype('u2')), dict(void=65535)),
)


@pytest.mark.parametrize('name', SAME)
def test_every_way_to_save_a_mask_gives_the_same_labels(folder, prepared, name):
    mask, options = SAME[name]
    write(folder, mask, COLORED)
    data = prepared(**options)
    assert (first(data)[1] == LABELS).all()
    assert data.info['classes'] == ['sky', 'forêt', 'old road']


@pytest.mark.parametrize(
    ('mask', 'options', 'message'),
    [
        (
            LABELS.astype('u2') + 256 * (LABELS == 2).astype('u2'),
            {},
            r'a\.png has the values \[258\]',
        ),
        (paletted(LABELS, COLORS).convert('L'), {}, r'a\.png.*saved as grey'),
        (COLORS[LABELS], {}, r'a\.png has the colour'),
        (LABELS[:, :29], {}, r'(?s)Resize.*a\.jpg is 30 x 20.*b\.jpg'),
        (np.dstack([LABELS] * 4), {}, r'a\.png has transparent'),
        (LABELS % 255, dict(void=0), 'remove that line'),
    ],
)
def test_a_doubtful_mask_is_named_and_leaves_nothing(folder, prepared, mask, options, message):
    write(folder, mask)
    with pytest.raises(InputError, match=message):
        prepared(**options)
    assert [path.name for path in folder.parent.iterdir()] == ['mine']


def test_white_is_the_foreground_of_two_classes(folder, prepared):
    binary = (LABELS == 1).astype('u1')
    for mask in (binary * 255, Image.fromarray(binary > 0), paletted(binary, [[0] * 3, [255] * 3])):
        write(folder, mask, 'off\non')
        assert (first(prepared())[1] == binary).all()
    write(folder, binary * 255, 'off\non', other=binary)
    with pytest.raises(InputError, match='--void 255'):
        prepared()
    assert (first(prepared(void=255))[1] == binary * 255).all()


def test_lists_and_names_as_people_save_them(folder, prepared):
    write(
        folder,
        LABELS,
        unicodedata.normalize('NFD', '\ufeff sky \r\n\r\nforêt\t\r\nold  road\r\n\r\n'),
    )
    (folder / 'images/a.jpg').rename(folder / 'images/A.JPEG')
    (folder / 'images/._b.jpg').write_bytes(b'resource fork')
    (folder / 'train.txt').write_bytes(b'\xef\xbb\xbfC:\\data\\images\\a.JPEG \r\n\r\n')
    data = prepared()
    assert data.info['classes'] == ['sky', 'forêt', 'old road']
    assert data.annotations('train', 'masks') == [['A.jpg', 'A.png']]


@pytest.mark.parametrize(
    ('name', 'content', 'message'),
    [
        ('images/a.jpg', b'', r'a\.jpg is not a readable image'),
        ('classes.txt', 'forêt\nsky'.encode('cp1252'), r'classes\.txt is not UTF-8'),
        ('classes.txt', b'sky\nSky', 'twice'),
        ('train.txt', b'a\nb', r'b\.jpg is in train\.txt and val\.txt'),
        ('train.txt', b'c', r"train\.txt.*'c'"),
        ('images/a.png', b'', 'could be'),
    ],
)
def test_other_faults_name_their_file(folder, prepared, name, content, message):
    write(folder, LABELS)
    (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        prepared()


def test_exif_rotation_follows_the_mask(folder, prepared):
    def tag(turn):
        exif = Image.Exif()
        exif[0x0112] = turn
        Image.new('RGB', (30, 20)).save(folder / 'images/a.jpg', exif=exif)

    tag(6)
    for mask in (LABELS, LABELS.T):
        write(folder, mask, other=LABELS)
        image, labels = first(prepared())
        assert (image.size[::-1], dict(image.getexif())) == (labels.shape, {}) == (mask.shape, {})
    tag(3)
    write(folder, LABELS)
    with pytest.raises(InputError, match=r'a\.jpg.*--exif'):
        prepared()
    assert not first(prepared(exif='stored'))[0].getexif()


def test_without_lists_a_tenth_is_held_out(folder, prepared):
    write(folder, LABELS)
    for name in ('train.txt', 'val.txt'):
        (folder / name).unlink()
    data = prepared()
    assert [data.annotations(split, 'masks')[0][0] for split in ('train', 'val', 'test')] == [
        'a.jpg',
        'b.jpg',
        'b.jpg',
    ]


def test_palette_indices_are_labels_only_if_they_mean_the_same_everywhere(folder, prepared):
    reordered = paletted(np.array([1, 0, 2], 'u1')[LABELS % 255], COLORS[[1, 0, 2]])
    write(folder, paletted(LABELS, COLORS), other=reordered)
    with pytest.raises(InputError, match=r'b\.png give the palette index 0'):
        prepared()
    # A colour palette may hold greys, as ADE20K's does, that look like valid labels.
    write(folder, paletted(LABELS * 0, [[2, 2, 2], [200, 0, 0]]))
    assert not first(prepared())[1].any()


def test_a_void_value_does_not_void_a_palettes_colour(folder, prepared):
    write(folder, paletted(LABELS, [[255, 255, 255], *COLORS[1:]]))
    assert (first(prepared(void=255))[1] == LABELS).all()
