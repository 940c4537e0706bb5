import runpy
import shutil
import zipfile

import numpy as np
import pytest
from helpers import ROOT, run

from histnet_mm.apis import load_inferencer
from histnet_mm.checkpoints.zoo import zoo_models

SHIPPED = {
    name: ROOT / model['Weights'] for name, model in zoo_models().items() if 'Weights' in model
}


def test_metafiles_name_only_files_that_exist():
    for name, model in zoo_models().items():
        assert (ROOT / model['Config']).is_file() and model['Config'].endswith(f'/{name}.py')
    assert sorted(SHIPPED.values()) == sorted(ROOT.glob('histnet_mm/weights/*.pth'))
    assert len(SHIPPED) == 3 and sum(path.stat().st_size for path in SHIPPED.values()) < 48e6


def test_the_tables_are_those_of_the_metafiles():
    pages = runpy.run_path(str(ROOT / 'tools/tables.py'))['rendered']()
    assert [page for page, text in pages.items() if page.read_text(encoding='utf-8') != text] == []


@pytest.mark.parametrize('name', SHIPPED)
def test_shipped_weights_understand_a_photo(name):
    import matplotlib.cbook
    from PIL import Image

    portrait = np.array(Image.open(matplotlib.cbook.get_sample_data('grace_hopper.jpg')))
    inferencer = load_inferencer(name)
    if inferencer.task == 'det':
        (found,) = inferencer(portrait)
        assert inferencer.classes[found.labels[0]] == 'person' and found.scores[0] > 0.8
    elif inferencer.task == 'caption':
        assert {'man', 'woman', 'person'} & set(inferencer(portrait)[0].split())
    else:
        sky = np.linspace((70, 130, 220), (170, 205, 245), 300)[:, None].repeat(400, 1)
        (mask,) = inferencer(sky.astype('u1'))
        assert mask.shape == (300, 400) and inferencer.classes[mask[50, 200]] == 'sky'


def test_the_shipped_segmentor_sees_no_edge_at_a_width_that_its_stride_does_not_divide():
    segment = load_inferencer('histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256')
    rows = [(170, 175, 165)] * 100 + [*np.linspace((140, 150, 140), (120, 135, 90), 156)]
    lake = np.array(rows, 'u1')[:, None]
    aligned, odd = (segment(lake.repeat(width, 1))[0] for width in (352, 341))
    assert (odd[:, -20:] == aligned[:, -20:]).mean() > 0.97


def test_the_wheel_carries_configs_tools_and_weights(tmp_path):
    ignored = shutil.ignore_patterns('.venv', '.git', 'work_dirs', '*.egg-info', '.*_cache')
    source = shutil.copytree(
        ROOT,
        tmp_path / 'source',
        ignore=lambda folder, names: {
            *ignored(folder, names),
            *(['data', 'build'] if folder == str(ROOT) else []),
        },
    )
    run(
        '-m',
        'pip',
        'wheel',
        '--no-deps',
        '--no-build-isolation',
        '--no-index',
        source,
        '-w',
        tmp_path,
    )
    zipfile.ZipFile(next(tmp_path.glob('*.whl'))).extractall(tmp_path / 'site')
    code = 'import histnet_mm.checkpoints.zoo as zoo, histnet_mm, sys; name = sys.argv[1]; '
    code += 'print(histnet_mm.config_path(name), zoo.find_weights(name))'
    paths = run('-c', code, next(iter(SHIPPED)), cwd=tmp_path / 'site').split()
    assert len(paths) == 2 and all(path.startswith(str(tmp_path / 'site')) for path in paths)
    assert (tmp_path / 'site/histnet_mm/.mim/tools/train.py').is_file()
