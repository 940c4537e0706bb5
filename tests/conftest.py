import os
import tempfile

# Before any import reads them: tests touch neither the user's data nor their caches.
SANDBOX = tempfile.TemporaryDirectory(prefix='histnet-tests-')
os.environ.update(HISTNET_DATA=f'{SANDBOX.name}/data', TQDM_DISABLE='1', MPLBACKEND='Agg')
os.environ.setdefault('HF_HOME', os.path.expanduser('~/.cache/huggingface'))
os.environ.setdefault('MPLCONFIGDIR', os.path.expanduser('~/.cache/matplotlib'))
os.environ['XDG_CACHE_HOME'] = f'{SANDBOX.name}/cache'
if 'PYTEST_XDIST_WORKER' in os.environ:
    os.environ['OMP_NUM_THREADS'] = '1'

import hypothesis  # noqa: E402
import numpy as np  # noqa: E402
import pytest  # noqa: E402
import torch  # noqa: E402
from mmengine.registry import DefaultScope  # noqa: E402

from histnet_mm.data.scenes import write_scenes  # noqa: E402
from histnet_mm.paths import data_root  # noqa: E402

hypothesis.settings.register_profile(
    'seeded', derandomize=True, max_examples=40, deadline=None, database=None
)
hypothesis.settings.load_profile('seeded')


@pytest.fixture(autouse=True)
def seeded_and_unscoped():
    DefaultScope._instance_dict.clear()  # a runner leaves its host's scope behind
    torch.manual_seed(0)
    np.random.seed(0)


@pytest.fixture(scope='session')
def scenes():
    """A small prepared data set under the name that the demo configs use."""
    write_scenes(data_root() / 'scenes', train=32, held_out=6)
    return data_root() / 'scenes'


@pytest.fixture(scope='session')
def trained(scenes, tmp_path_factory):
    """Return a function that gives a task's demo config and briefly trained weights."""
    from functools import cache

    from helpers import CONFIGS, brief

    from histnet_mm.apis import train

    @cache
    def weights(task):
        return CONFIGS[task], train(CONFIGS[task], tmp_path_factory.mktemp(task), brief(task, 12))

    return weights
