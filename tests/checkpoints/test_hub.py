import http.server
import json
import threading
from urllib.parse import unquote, urlsplit

import pytest
import torch
from huggingface_hub import constants, hf_api
from mmengine.runner import load_checkpoint
from safetensors.torch import save

from histnet_mm import InputError
from histnet_mm.checkpoints.hub import download_from_hub


def layer_file(value):
    return save(dict(weight=torch.full((1, 1), value), bias=torch.zeros(1)))


REVISIONS = {
    'main': {'README.md': b'', 'model.safetensors': layer_file(1.0)},
    'v2': {'model.safetensors': layer_file(2.0)},
    'refs/pr/3': {'runs/last.safetensors': layer_file(3.0)},
    'both': {'model.safetensors': b'weights', 'model.pth': b'weights and class names'},
    'two': {'b.pth': b'b', 'a.pth': b'a'},
    'none': {'README.md': b''},
}


class Hub(http.server.BaseHTTPRequestHandler):
    """Serve the revisions of ``user/repo`` as the hub does."""

    def do_GET(self):
        before, _, after = (
            urlsplit(self.path).path.replace('/tree/', '/resolve/').partition('/resolve/')
        )
        revision, _, name = map(unquote, after.partition('/'))
        if not before.endswith('user/repo'):
            return self.answer(404, {'X-Error-Code': 'RepoNotFound'})
        if revision not in REVISIONS:
            return self.answer(404, {'X-Error-Code': 'RevisionNotFound'})
        files, commit = REVISIONS[revision], revision.encode().hex().ljust(40, '0')
        if before.startswith('/api'):
            listing = [dict(type='file', path=name, size=1, oid='0') for name in files]
            return self.answer(200, {}, json.dumps(listing).encode())
        if name not in files:
            return self.answer(404, {'X-Error-Code': 'EntryNotFound'})
        self.answer(200, {'X-Repo-Commit': commit, 'ETag': f'{commit}{len(name)}'}, files[name])

    do_HEAD = do_GET

    def answer(self, status, headers, body=b''):
        self.send_response(status)
        for header in (headers | {'Content-Length': len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == 'GET' else b'')


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.HTTPServer(('127.0.0.1', 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f'http://127.0.0.1:{server.server_port}'
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setenv('no_proxy', '127.0.0.1')
        monkeypatch.setattr(hf_api.api, 'endpoint', url)
        monkeypatch.setattr(constants, 'HUGGINGFACE_CO_URL_TEMPLATE', template)
        monkeypatch.setattr(constants, 'ENDPOINT', url)
        monkeypatch.setattr(constants, 'HF_HUB_CACHE', str(tmp_path))
        monkeypatch.setattr(constants, 'HF_HUB_OFFLINE', False)
        monkeypatch.setattr(constants, 'HF_HUB_DISABLE_IMPLICIT_TOKEN', True)
        yield
        server.shutdown()


def loaded_weight(source):
    layer = torch.nn.Linear(1, 1)
    load_checkpoint(layer, str(source), strict=True)
    return layer.weight.item()


@pytest.mark.parametrize(
    ('address', 'weight'),
    [
        ('user/repo', 1),
        ('user/repo/', 1),
        ('user/repo/model.safetensors', 1),
        ('user/repo@v2', 2),
        ('user/repo@v2/model.safetensors', 2),
        ('user/repo@refs/pr/3', 3),
        ('user/repo@refs%2Fpr%2F3/runs/last.safetensors', 3),
    ],
)
def test_mmengine_loads_a_revision_and_again_offline(hub, monkeypatch, address, weight):
    assert loaded_weight(f'hf://{address}') == weight
    monkeypatch.setattr(constants, 'HF_HUB_OFFLINE', True)
    assert loaded_weight(f'hf://{address}') == weight


def test_a_checkpoint_is_preferred_to_its_bare_weights(hub):
    assert download_from_hub('hf://user/repo@both').read_bytes() == b'weights and class names'


@pytest.mark.parametrize(
    ('address', 'message'),
    [
        ('repo', 'is no hub address'),
        ('user/other', 'RepositoryNotFound'),
        ('user/re po', 'Check the repository'),
        ('user/repo@v9', 'RevisionNotFound'),
        ('user/repo/other.pth', 'EntryNotFound'),
        ('user/repo@two', 'holds a.pth, b.pth. Name one checkpoint: hf://user/repo@two/FILE'),
        ('user/repo@none', 'holds no .pth or .safetensors file'),
    ],
)
def test_a_wrong_address_gets_one_line(hub, address, message):
    with pytest.raises(InputError, match=message) as refusal:
        download_from_hub(f'hf://{address}')
    assert '\n' not in str(refusal.value)


@pytest.mark.parametrize('address', ['hf://user/repo', 'hf://user/repo/model.safetensors'])
def test_offline_says_so(hub, monkeypatch, address):
    download_from_hub('hf://user/repo/README.md')
    monkeypatch.setattr(constants, 'HF_HUB_OFFLINE', True)
    with pytest.raises(InputError, match='the hub cannot be reached'):
        download_from_hub(address)


def test_a_local_safetensors_file_loads_or_is_refused(tmp_path):
    path = tmp_path / 'model.safetensors'
    with pytest.raises(InputError, match='no such checkpoint'):
        loaded_weight(path)
    path.write_bytes(layer_file(5.0))
    assert loaded_weight(path) == 5
    path.write_bytes(layer_file(5.0)[:-3])
    with pytest.raises(InputError, match='truncated'):
        loaded_weight(path)
