"""Learnable histograms and Convnet captioning for MMSegmentation, MMDetection and mmengine.

Importing this package loads nothing heavy. ``histnet_mm.seg``, ``histnet_mm.det`` and
``histnet_mm.caption`` register their modules when imported.
"""

from histnet_mm import paths as _paths
from histnet_mm.errors import InputError
from histnet_mm.mmcv_ops import finder as _finder
from histnet_mm.paths import config_path
from histnet_mm.schedules import control_phases

__version__ = '0.2.0'
__all__ = ['InputError', '__version__', 'config_path', 'control_phases']

_paths.make_up_for_no_home()
_finder.install()  # where no .pth file has done it: a checkout on PYTHONPATH, or pip's --target
