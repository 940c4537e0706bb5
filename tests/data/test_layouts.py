import shutil

import pytest

from histnet_mm import InputError


def test_a_folder_per_split_is_not_taken_for_its_first_split(folder, prepared, tmp_path):
    (folder / 'captions.csv').write_text('image,caption\na,a cat\nb,a dog\n')
    for split in ('train', 'val', 'test'):
        shutil.copytree(folder, tmp_path / 'splits' / split)
    with pytest.raises(InputError, match='both hold a folder called images'):
        prepared(sources=[tmp_path / 'splits'])


def test_a_second_source_is_not_ignored(folder, prepared, tmp_path):
    (folder / 'captions.csv').write_text('image,caption\na,a cat\nb,a dog\n')
    with pytest.raises(InputError, match='Give one folder'):
        prepared(sources=[folder, shutil.copytree(folder, tmp_path / 'more')])
