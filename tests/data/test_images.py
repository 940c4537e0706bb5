"""Deep, turned, many-paged and many-banded images."""

import json
import struct

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from histnet_mm import InputError
from histnet_mm.data.images import open_picture, read_rgb, visible_files
from histnet_mm.data.intensity import WHOLE_16_BITS, fit_intensity, spread_of, to_rgb

RAMP = np.linspace(0, 1, 600).reshape(20, 30)
COLOR_RAMP = np.dstack([RAMP, RAMP[::-1], RAMP / 2])
DEEP = {
    '12bit.tif': (RAMP * 4095).astype('u2'),
    '12bit.png': (RAMP * 4095).astype('u2'),
    'color12bit.tif': (COLOR_RAMP * 4095).astype('u2'),
    'color12bit.png': (COLOR_RAMP * 4095).astype('u2'),
    'thermal.png': (29000 + RAMP * 2000).astype('u2'),
    'signed.tif': (RAMP * 4000 - 1000).astype('i2'),
    'int32.tif': (RAMP * 1e6).astype('i4'),
    'float.tif': RAMP.astype('f4'),
    'double.tif': RAMP * 1e-3,
    'colorfloat.tif': COLOR_RAMP.astype('f4'),
}


def save(path, pixels):
    assert cv2.imwrite(str(path), pixels[..., ::-1] if pixels.ndim == 3 else pixels)


def raw_tiff(path, pixels, photometric, extras=(), planar=1, turn=1):
    """Write the kinds of TIFF that Pillow cannot."""
    height, width, bands = pixels.shape
    data = (pixels.transpose(2, 0, 1) if planar == 2 else pixels).tobytes()
    tags = {256: width, 257: height, 258: 8 * pixels.itemsize, 259: 1, 262: photometric, 273: 8}
    tags |= {274: turn, 277: bands, 278: height, 279: len(data), 284: planar}
    entries = [struct.pack('<HHII', tag, 3, 1, value) for tag, value in tags.items()]
    if extras:
        entries.append(struct.pack('<HHI2H', 338, 3, len(extras), *[*extras, 0][:2]))
    directory = struct.pack('<H', len(entries)) + b''.join(entries) + bytes(4)
    path.write_bytes(b'II*\0' + struct.pack('<I', 8 + len(data)) + data + directory)
    return path


@pytest.fixture
def captioned(folder):
    """The folder, with captions and without its images."""
    for path in (folder / 'images').iterdir():
        path.unlink()
    (folder / 'captions.csv').write_text('image,caption\na,one\nb,two\n')
    return folder / 'images'


@pytest.mark.parametrize('name', DEEP)
def test_one_rule_scales_a_set_in_training_and_inference(captioned, prepared, name):
    bright, suffix = DEEP[name], name[-4:]
    dim = (bright.min() + (bright - bright.min()) / 2).astype(bright.dtype)
    save(captioned / f'a{suffix}', bright)
    save(captioned / f'b{suffix}', dim)
    data = prepared()
    rule = json.loads(json.dumps(data.info['intensity']))
    ramp = COLOR_RAMP if bright.ndim == 3 else RAMP[..., None]
    for stem, pixels, top in (('a', bright, 255), ('b', dim, 127.5)):
        stored = cv2.imread(str(data.root / f'images/{stem}.png'))[..., ::-1]
        assert np.abs(stored - ramp * top).max() < 1.5
        assert (read_rgb(captioned / f'{stem}{suffix}', rule) == stored).all()
        assert (to_rgb(pixels, rule) == stored).all()
        assert (read_rgb(data.root / f'images/{stem}.png', rule) == stored).all()


@pytest.mark.parametrize('name', [name for name in DEEP if 'thermal' not in name])
def test_without_a_rule_a_deep_image_is_neither_black_nor_white(tmp_path, caplog, name):
    save(tmp_path / name, DEEP[name])
    assert np.abs(read_rgb(tmp_path / name)[..., 0] - RAMP * 255).max() < 1.5
    assert ('stretched' in caplog.text) == ('float' not in name)


def test_all_16_bits_are_shifted_as_the_hosts_do():
    pixels = np.arange(65536, dtype='u2').reshape(256, 256)
    assert (to_rgb(pixels)[..., 0] == pixels >> 8).all()
    assert (to_rgb(pixels[:9], WHOLE_16_BITS)[..., 0] == pixels[:9] >> 8).all()


def test_hot_and_missing_pixels_do_not_flatten_the_rest():
    pixels = np.tile(RAMP, (3, 3)).astype('f4')
    pixels[0, :4] = 5000, np.nan, -3.4e38, np.inf
    rule = fit_intensity([spread_of(pixels)])
    assert rule == pytest.approx(dict(low=0, high=2), abs=0.01)
    assert to_rgb(pixels, rule)[0, :4, 0].tolist() == [255, 0, 0, 0]


@pytest.mark.parametrize('turn', range(1, 9))
@pytest.mark.parametrize('kind', ['u1.tif', 'u2.tif', 'f4.tif', 'u1.png', 'u2.png'])
def test_orientation_tags(tmp_path, kind, turn):
    pixels = np.arange(6).reshape(2, 3).astype(kind[:2])
    image = Image.fromarray(pixels)
    image.getexif()[0x0112] = turn
    image.save(tmp_path / kind, exif=image.getexif())
    picture = open_picture(tmp_path / kind)
    assert (picture.turn, picture.size) == (turn, (3, 2))
    assert picture.pixels('stored', None).tolist() == pixels.tolist()
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert picture.pixels('upright', None).tolist() == upright.tolist()


@pytest.mark.parametrize('dtype', ['u1', 'u2'])
def test_bands(tmp_path, caplog, dtype):
    pixels, path = np.arange(30, dtype=dtype).reshape(2, 3, 5), tmp_path / 'a.tif'
    rule = dict(low=0, high=256)
    assert (read_rgb(raw_tiff(path, pixels[..., :4], 2, [0]), rule) == pixels[..., :3]).all()
    assert 'fourth band' in caplog.text
    with pytest.raises(InputError, match=r'a\.tif has 5 bands'):
        read_rgb(raw_tiff(path, pixels, 2, [0, 0]))
    with pytest.raises(InputError, match=r'a\.tif has 3 bands'):
        read_rgb(raw_tiff(path, pixels[..., :3], 1, [0, 0]))


@pytest.mark.parametrize('name', ['a.tif', 'a.png', 'a.webp'])
def test_later_pages_are_not_lost_in_silence(tmp_path, name):
    first, *others = (Image.new('RGB', (4, 4), color) for color in ('red', 'green', 'blue'))
    first.save(tmp_path / name, save_all=True, append_images=others)
    with pytest.raises(InputError, match='has 3 pages'):
        read_rgb(tmp_path / name)


@pytest.mark.parametrize('name', ['a.jpg', 'a.png', 'a.tif', '12bit.tif', 'color12bit.png'])
@pytest.mark.filterwarnings('ignore::UserWarning')
def test_a_file_cut_anywhere_is_refused_or_whole(tmp_path, name):
    path = tmp_path / name
    save(path, DEEP.get(name, (COLOR_RAMP * 255).astype('u1')))
    whole, pixels = path.read_bytes(), read_rgb(path, WHOLE_16_BITS)
    for length in range(0, len(whole), 7):
        path.write_bytes(whole[:length])
        try:
            open_picture(path, only_check=True)
        except InputError as error:
            assert 'not a readable image' in str(error)
        else:
            assert (read_rgb(path, WHOLE_16_BITS) == pixels).all()


def test_a_link_to_a_folder_above_is_not_followed_for_ever(folder):
    (folder / 'images/again').symlink_to(folder)
    assert [path.name for path in visible_files(folder)] == ['a.jpg', 'b.jpg']


def test_a_turned_tiff_meets_the_rotation_guard(captioned, folder, prepared):
    pixels = np.arange(6, dtype='u1').reshape(2, 3, 1)
    for name in 'ab':
        raw_tiff(captioned / f'{name}.tif', pixels, 1, turn=3)
        (captioned / f'{name}.txt').write_text('0 0.5 0.5 0.5 0.5')
    with pytest.raises(InputError, match='--exif'):
        prepared()
    for frame, expected in dict(stored=pixels, upright=pixels[::-1, ::-1]).items():
        assert (read_rgb(prepared(exif=frame).root / 'images/a.png') == expected).all()
