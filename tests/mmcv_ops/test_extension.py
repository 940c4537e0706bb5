import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from importlib.machinery import EXTENSION_SUFFIXES

import pytest
import torch
from helpers import ROOT, run

from histnet_mm import InputError
from histnet_mm.mmcv_ops import compiled

BOXES, SCORES = torch.tensor([[0.0, 0, 2, 2], [0, 0, 2, 2]]), torch.tensor([0.1, 0.9])

CPU_ONLY_BUILD = """
def nms(boxes, scores, iou_threshold, offset):
    if not boxes.is_cpu:
        raise RuntimeError('nms_impl: implementation for device not found.')
    return boxes.new_zeros(1).long()

def roi_align_forward(features, rois, output, *arguments, **options):
    nms(features, None, 0, 0)
    output.fill_(7)

def bbox_overlaps(boxes, others, ious, **options):
    ious.fill_(7)
"""


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """Return empty folders for our CUDA build, mmcv's own and our CPU build."""
    import mmcv.ops

    monkeypatch.setenv('XDG_CACHE_HOME', str(tmp_path))
    monkeypatch.setattr(mmcv, '__path__', [str(tmp_path / 'own')])
    monkeypatch.setattr(compiled, 'compiled_ops', compiled.compiled_ops.__wrapped__)
    folders = compiled.build_folder('cuda'), tmp_path / 'own', compiled.build_folder('cpu')
    for folder in folders:
        folder.mkdir(parents=True)
    return folders


def test_a_compiled_op_runs_where_it_works_and_a_stand_in_elsewhere(builds):
    from mmcv.ops import bbox_overlaps, roi_align

    (builds[1] / '_ext.py').write_text(CPU_ONLY_BUILD)
    features, rois = torch.ones(1, 1, 4, 4), torch.tensor([[0.0, 1, 1, 3, 3]])
    assert roi_align(features, rois, 1).item() == 7
    assert bbox_overlaps(BOXES, BOXES).unique().item() == 7
    # The meta device plays the GPU that this build knows nothing of.
    assert roi_align(features.to('meta'), rois.to('meta'), 2).shape == (1, 1, 2, 2)
    with pytest.raises(InputError, match=r'bbox_overlaps on meta.*histnet-mm setup$'):
        bbox_overlaps(BOXES.to('meta'), BOXES.to('meta'))


def test_a_build_that_does_not_load_is_passed_over(builds):
    from mmcv.ops import nms

    extension = sys.modules['mmcv._ext']
    (builds[1] / f'_ext{EXTENSION_SUFFIXES[0]}').write_bytes(b'built for another torch')
    assert nms(BOXES, SCORES, 0.5)[1].tolist() == [1]
    (builds[2] / '_ext.py').write_text(CPU_ONLY_BUILD)
    assert nms(BOXES, SCORES, 0.5)[1].tolist() == [0]
    assert sys.modules['mmcv._ext'] is extension


def test_our_cuda_build_goes_before_mmcv_s_own(builds):
    for folder in builds:
        (folder / '_ext.py').write_text('')
    assert compiled.compiled_ops().__file__ == str(builds[0] / '_ext.py')


def test_an_op_without_a_stand_in_names_the_remedy(without_compiled_ops):
    from mmcv.ops import roi_align, roi_pool, soft_nms

    features, rois = torch.ones(1, 1, 4, 4), torch.tensor([[0.0, 1, 1, 3, 3]])
    calls = {
        'softnms': lambda: soft_nms(BOXES, SCORES),
        'roi_pool_forward': lambda: roi_pool(features, rois, 1),
        "pool_mode='max'": lambda: roi_align(features, rois, 1, 1, 0, 'max'),
    }
    for name, call in calls.items():
        with pytest.raises(InputError, match=f'^.*{name}.*histnet-mm setup$'):
            call()


def test_mmcv_can_still_describe_the_environment(without_compiled_ops):
    from mmcv.utils import collect_env

    assert collect_env()['MMCV Compiler'] == 'n/a'


@pytest.mark.parametrize('kind', ['wheel', 'editable'])
def test_an_installed_copy_supplies_the_ops_before_it_is_imported(kind, tmp_path):
    """A small mmcv without ``_ext`` plays mmcv-lite in a new environment."""
    source, environment = tmp_path / 'source', tmp_path / 'environment'
    for folder in ('histnet_mm', 'configs', 'tools'):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns('*.pth'))
    for name in ('setup.py', 'README.md', 'model-index.yml'):
        shutil.copy(ROOT / name, source)
    run('-c', f'from setuptools import build_meta; build_meta.build_{kind}("..")', cwd=source)

    builder = venv.EnvBuilder(symlinks=os.name == 'posix')
    builder.create(environment)
    packages = next(environment.rglob('site-packages'))
    zipfile.ZipFile(next(tmp_path.glob('*.whl'))).extractall(packages)
    (packages / 'torch.pth').write_text('\n'.join(site.getsitepackages()))
    (packages / 'mmcv').mkdir()
    (packages / 'mmcv/__init__.py').touch()
    script = """
import sys
assert not {'histnet_mm', 'torch'} & sys.modules.keys()
import mmcv._ext, torch
print(mmcv._ext.nms(torch.tensor([[0., 0, 2, 2]] * 2), torch.tensor([.1, .9]), 0.5, 0).tolist())
import histnet_mm
print(histnet_mm.__file__, str(sys.meta_path).count('MmcvOpsFinder'), sep='\\n')
"""
    python = builder.ensure_directories(environment).env_exe
    kept, origin, finders = subprocess.check_output([python, '-Ic', script], text=True).splitlines()
    assert (kept, finders) == ('[1]', '1')
    assert origin.startswith(str(packages if kind == 'wheel' else source))
