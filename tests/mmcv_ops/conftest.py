import pytest

from histnet_mm.mmcv_ops import compiled


@pytest.fixture
def without_compiled_ops(monkeypatch):
    monkeypatch.setattr(compiled, 'compiled_ops', lambda: None)
