import re
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithConfigs(build_py):
    """Copy the configs, tools and model index to where mim and ``config_path`` look for them."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        target = Path(self.build_lib, 'histnet_mm', '.mim')
        shutil.rmtree(target, ignore_errors=True)
        for folder in ('configs', 'tools'):
            shutil.copytree(
                ROOT / folder, target / folder, ignore=shutil.ignore_patterns('__pycache__')
            )
        shutil.copy(ROOT / 'model-index.yml', target)


setup(
    name='histnet_mm',
    version=re.findall(r"__version__ = '(.+)'", (ROOT / 'histnet_mm/__init__.py').read_text())[0],
    description='Learnable histograms and Convnet captioning for MMSegmentation and MMDetection',
    long_description=(ROOT / 'README.md').read_text(encoding='utf-8'),
    long_description_content_type='text/markdown',
    license='Apache-2.0',
    packages=find_packages(include=['histnet_mm*']),
    package_data={'histnet_mm': ['py.typed', 'weights/*']},
    python_requires='>=3.11.4',  # tarfile's extraction filters
    # mmcv is missing on purpose: it has no wheel for a current torch. `histnet-mm setup` builds it.
    install_requires=[
        'torch>=2.11,<2.15',
        'torchvision>=0.26,<0.30',
        'mmengine>=0.10.7,<0.11',
        'mmsegmentation>=1.2.2,<1.3',
        'mmdet>=3.3,<3.4',
        'ftfy',  # mmseg imports these two without declaring them
        'regex',
        'setuptools>=70.1,<80',  # mmcv's build and `mmseg::` bases import pkg_resources
        'ninja',
        'numba>=0.61',
        'numpy>=2',
        'scipy>=1.13',
        'pillow>=10.3',
        'matplotlib>=3.8',
        'timm>=1.0.32,<2',
        'huggingface_hub>=1',
        'safetensors',
        'pycocotools>=2.0.8',
        'pycocoevalcap==1.2',
        'HanTa>=1.2.1,<2',
        'filelock',
        'pyyaml',
        'tqdm',
    ],
    extras_require={
        'crf': ['pydensecrf2>=1.1'],
        'onnx': ['onnx>=1.17', 'onnxscript>=0.5', 'onnxruntime>=1.20'],
        'test': [
            'hypothesis',
            'import-linter',
            'mypy',
            'pytest',
            'pytest-xdist',
            'ruff',
            'tensorboard',
        ],
    },
    entry_points={'console_scripts': ['histnet-mm = histnet_mm.cli.main:main']},
    cmdclass={'build_py': BuildWithConfigs},
)
