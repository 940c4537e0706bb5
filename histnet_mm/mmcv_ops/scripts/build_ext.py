"""Compile mmcv's ops into the current folder. Run as ``build_ext.py SOURCES cpu|cuda``.

mmcv's own setup.py cannot do it: it asks for C++17 where torch needs C++20, takes CUDA whenever a
GPU is visible, and fails on Python 3.13.
"""

import sys
from pathlib import Path

import torch
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension


def main() -> None:
    root, cuda = Path(sys.argv[1]), sys.argv[2] == 'cuda'
    patterns = ['*.cpp', 'cpu/*.cpp', *(['cuda/*.cpp', 'cuda/*.cu'] if cuda else [])]
    # A toolkit from conda or pip may lack the headers of cuBLAS and cuSPARSE. torch brings them.
    spare_headers = Path(torch.__file__).parents[1].glob('nvidia/*/include')
    flags = [flag for folder in spare_headers for flag in ('-isystem', str(folder)) if cuda]
    extension = (CUDAExtension if cuda else CppExtension)(
        name='_ext',
        sources=[str(path) for pattern in patterns for path in (root / 'pytorch').glob(pattern)],
        include_dirs=[str(root / folder) for folder in ('pytorch', 'common', 'common/cuda')],
        define_macros=[('MMCV_WITH_CUDA', None)] if cuda else [],
        extra_compile_args=dict(cxx=[*flags], nvcc=[*flags]),
    )
    setup(
        name='mmcv_ops',
        packages=[],
        ext_modules=[extension],
        cmdclass=dict(build_ext=BuildExtension),
        script_args=['build_ext', '--build-lib', '.', '--build-temp', 'objects'],
    )


if __name__ == '__main__':
    main()
