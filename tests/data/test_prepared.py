import shutil
import tracemalloc

import numpy as np
import pytest
from data.exporters import put
from mmengine.config import Config

from histnet_mm.data import parallel
from histnet_mm.recipes.configs import write_starter_configs


@pytest.fixture
def data(folder, prepared):
    (folder / 'captions.csv').write_text('image,caption\na,one\nb,two\n')
    return prepared()


def test_a_set_without_a_test_split_is_scored_on_validation(data):
    assert not [*data.root.glob('test.*')]
    assert 'intensity' not in data.info
    assert [*map(data.scored_split, ['test', 'test.held', 'train'])] == ['val', 'val.held', 'train']
    assert data.annotations('test', 'captions')['annotations'][0]['caption'] == 'two'
    assert data.fingerprint('test') == data.fingerprint('val') != data.fingerprint('train')


@pytest.mark.parametrize(('copied', 'scored'), [('val', 'val'), ('train', 'test')])
def test_an_older_sets_copy_of_validation_is_no_test_split(data, copied, scored):
    shutil.copy(data.root / f'{copied}.captions.json', data.root / 'test.captions.json')
    assert data.scored_split('test') == scored


@pytest.mark.parametrize('name', ['copy', 'it\'s "a" \\n {{$HOME:x}} {{ _base_.model }} é'])
def test_a_copied_config_reads_the_copy(data, tmp_path, monkeypatch, name):
    (config,) = write_starter_configs(data.root, lambda minutes: 'small')
    copy = shutil.copytree(data.root, tmp_path / name)
    (copy / 'more').mkdir()
    (copy / 'more/child.py').write_text(f"_base_ = '../{config.name}'")
    monkeypatch.chdir(copy / 'images')
    for path in (f'../{config.name}', '../more/child.py'):
        cfg = Config.fromfile(path, import_custom_modules=False)
        assert cfg.train_dataloader.dataset.name == cfg.test_dataloader.dataset.name == str(copy)


def test_memory_does_not_grow_with_the_pixels_of_a_set(tmp_path, prepared, monkeypatch):
    """Good and bad images alike are let go, so the peak is that of the few in work."""
    monkeypatch.setattr(parallel, 'MOST_THREADS', 1)
    pixels = np.zeros((500, 1000), 'u2')
    image, mask = put(tmp_path, 'image.png', pixels), put(tmp_path, 'mask.png', pixels[:499])
    peaks = []
    for count in (4, 28):
        for index in range(count):
            put(tmp_path, f'{count}/images/{index}.png', image.read_bytes())
            put(tmp_path, f'{count}/masks/{index}.png', (mask if index % 2 else image).read_bytes())
        tracemalloc.start()
        prepared(sources=[tmp_path / str(count)], skip_bad=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 2 * pixels.nbytes
