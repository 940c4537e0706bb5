import re
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithExtras(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:  # an editable wheel takes nothing from build_lib
            self.add_finder(Path(self.get_finalized_command('install').install_lib))
        else:
            self.add_finder(Path(self.build_lib))
            self.add_configs()

    def add_finder(self, site_packages: Path) -> None:
        """Have Python install the finder of ``mmcv._ext`` as it starts."""
        module = '_histnet_mm_finder'
        shutil.copy(ROOT / 'histnet_mm/mmcv_ops/finder.py', site_packages / f'{module}.py')
        (site_packages / 'histnet_mm.pth').write_text(f'import {module}; {module}.install()\n')

    def add_configs(self) -> None:
        """Copy the configs, tools and model index to where mim and ``config_path`` look."""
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
    # 3.11.4 brought tarfile's filters, and 3.14 drops pkgutil.find_loader, which mmengine calls.
    python_requires='>=3.11.4,<3.14',
    install_requires=[
        'torch>=2.11,<2.15',
        'torchvision>=0.26,<0.30',
        'mmengine>=0.10.7,<0.11',
        'mmcv-lite==2.1.0',  # mmseg and mmdet refuse 2.2; histnet_mm.mmcv_ops supplies the ops
        'mmsegmentation>=1.2.2,<1.3',
        'mmdet>=3.3,<3.4',
        'ftfy',  # mmseg imports these two without declaring them
        'regex',
        'setuptools>=70.1,<80',  # `mmseg::` and `mmdet::` bases import pkg_resources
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
    cmdclass={'build_py': BuildWithExtras},
)
