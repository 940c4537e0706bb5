import itertools

import numpy as np
import pytest
from data.exporters import put
from PIL import Image

from histnet_mm.data.prepare import prepare
from histnet_mm.data.prepared import Prepared


@pytest.fixture
def folder(tmp_path):
    """A user's folder with two 30 x 20 images, one to train on and one to validate on."""
    root = tmp_path / 'mine'
    (root / 'images').mkdir(parents=True)
    for name in ('a', 'b'):
        Image.fromarray(np.random.randint(256, size=(20, 30, 3), dtype='u1')).save(
            root / f'images/{name}.jpg'
        )
    (root / 'train.txt').write_text('a\n')
    (root / 'val.txt').write_text('b\n')
    return root


@pytest.fixture
def prepared(folder, tmp_path):
    """Return a function that prepares the folder as it then is."""
    names = (str(tmp_path / f'out{number}') for number in itertools.count())
    return lambda kind='folder', sources=(folder,), **options: Prepared(
        prepare(kind, sources, next(names), **options)[0]
    )


@pytest.fixture
def exported(tmp_path, prepared):
    """Return a function that adds files to an empty folder, by name, and prepares it."""

    def export(files, **options):
        for name, content in files.items():
            put(tmp_path / 'export', name, content)
        return prepared(sources=[tmp_path / 'export'], **options)

    return export
