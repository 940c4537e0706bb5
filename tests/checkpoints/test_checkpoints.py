import functools
import http.server
import os
import shutil
import threading
import zipfile

import numpy as np
import pytest
import torch
from mmengine.logging import HistoryBuffer

from histnet_mm import InputError
from histnet_mm.checkpoints import loading
from histnet_mm.checkpoints.loading import read_checkpoint
from histnet_mm.checkpoints.publish import publish
from histnet_mm.checkpoints.saving import AtomicBackend
from histnet_mm.engine.checkpoint_hook import SafeCheckpointHook


def test_every_checkpoint_we_write_is_plain(trained):
    paths = [
        path
        for task in ('seg', 'det', 'caption')
        for path in trained(task)[1].parent.rglob('*.pth')
    ]
    assert len(paths) > 15
    assert all(
        torch.load(path, weights_only=True)['meta']['histnet_mm']['format'] == 1 for path in paths
    )


@pytest.mark.parametrize('numpy_name', [b'numpy._core', b'numpy.core'])
def test_a_stock_checkpoint_loads_and_leaves_the_allow_list_alone(tmp_path, numpy_name):
    torch.save(
        dict(history=HistoryBuffer([1.0, 3.0], [1, 1]), score=np.float32(2)), tmp_path / 'a.pth'
    )
    with (
        zipfile.ZipFile(tmp_path / 'a.pth') as new,
        zipfile.ZipFile(tmp_path / 'b.pth', 'w') as old,
    ):
        for name in new.namelist():
            old.writestr(name, new.read(name).replace(b'numpy._core', numpy_name))
    with torch.serialization.safe_globals([np.ndarray]):
        before = set(torch.serialization.get_safe_globals())
        loaded = read_checkpoint(str(tmp_path / 'b.pth'))
        assert set(torch.serialization.get_safe_globals()) == before
    assert loaded['history'].mean() == loaded['score'] == 2


class Call:
    def __init__(self, *call):
        self.call = call

    def __reduce__(self):
        return self.call


def test_code_damage_and_later_formats_are_refused(tmp_path):
    path, folder = tmp_path / 'a.pth', tmp_path / 'made'
    for content in (
        dict(x=Call(os.mkdir, (str(folder),))),
        dict(x=Call(getattr, (HistoryBuffer, '__init__'))),
        dict(meta=dict(histnet_mm=dict(format=2))),
    ):
        torch.save(content, path)
        with pytest.raises(InputError, match=r'a\.pth'):
            read_checkpoint(str(path))
    assert not folder.exists()
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match='truncated'):
        read_checkpoint(str(path))


def test_resuming_never_runs_config_text(trained, tmp_path):
    from helpers import CONFIGS, brief

    from histnet_mm.apis import train

    run = shutil.copytree(trained('seg')[1].parent, tmp_path / 'run')
    for final in ('final.pth', 'joint/final.pth'):
        (run / final).unlink()
    save = torch.load(run / 'joint/iter_12.pth', weights_only=True)
    save['meta']['config'] = save['meta']['cfg'] = f'open({str(tmp_path / "ran")!r}, "w").close()'
    del save['meta']['histnet_mm']['run']  # so that the text is read for the settings too
    torch.save(save, run / 'joint/iter_12.pth')
    with pytest.raises(InputError):
        train(CONFIGS['seg'], run, brief('seg', 12), resume=True)
    save['meta']['histnet_mm'] = torch.load(trained('seg')[1])['meta']['histnet_mm']
    torch.save(save, run / 'joint/iter_12.pth')
    train(CONFIGS['seg'], run, brief('seg', 12), resume=True)
    assert (run / 'joint/final.pth').exists() and not (tmp_path / 'ran').exists()


@pytest.mark.parametrize(
    ('name', 'url'),
    [
        (
            'open-mmlab://resnet50_v1c',
            'https://download.openmmlab.com/pretrain/third_party/resnet50_v1c-',
        ),
        ('torchvision://resnet18', 'https://download.pytorch.org/models/resnet18-'),
        ('mmcls://resnet18', 'https://download.openmmlab.com/mmclassification/'),
    ],
)
def test_the_hosts_zoo_names_go_through_the_safe_unpickler(tmp_path, monkeypatch, name, url):
    asked = []
    monkeypatch.setattr(loading, 'download', lambda url: asked.append(url) or tmp_path / 'a.pth')
    torch.save(dict(state_dict={'backbone.weight': torch.ones(1)}), tmp_path / 'a.pth')
    assert [*read_checkpoint(name)['state_dict'].values()] == [1] and asked[0].startswith(url)
    torch.save(dict(x=Call(os.mkdir, (str(tmp_path / 'made'),))), tmp_path / 'a.pth')
    with pytest.raises(InputError, match='holds code'):
        read_checkpoint(name)
    with pytest.raises(InputError, match='no such model'):
        read_checkpoint(f'{name}x')
    assert not (tmp_path / 'made').exists()


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    (tmp_path / 'a.pth').write_bytes(b'old')
    monkeypatch.setattr(os, 'fsync', lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        AtomicBackend().put(b'new', tmp_path / 'a.pth')
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b'old']
    assert SafeCheckpointHook(max_keep_ckpts=1).max_keep_ckpts == 2


def test_published_weights_are_checked_from_a_path_and_a_url(trained, tmp_path, monkeypatch):
    good = publish(
        trained('seg')[1].parent / 'joint' / 'iter_12.pth', tmp_path / 'model.pth', half=True
    )
    saved = read_checkpoint(str(good))
    assert set(saved) == {'meta', 'state_dict'} and 'cfg' not in saved['meta']
    assert {tensor.dtype for tensor in saved['state_dict'].values()} >= {
        torch.float16,
        torch.float32,
    }
    bad = tmp_path / 'model-0123abcd.pth'
    bad.write_bytes(good.read_bytes())
    with pytest.raises(InputError, match='hash'):
        read_checkpoint(str(bad))

    monkeypatch.setenv('no_proxy', '127.0.0.1')
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(('127.0.0.1', 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f'http://127.0.0.1:{server.server_port}'
        assert read_checkpoint(f'{url}/{good.name}')['meta'] == saved['meta']
        with pytest.raises(InputError, match='hash'):
            read_checkpoint(f'{url}/{bad.name}')
        server.shutdown()
