"""Answer ``import mmcv._ext``, and touch no other import.

The hosts' scripts import mmcv's ops before any config names this package. So setup.py also installs
this file as a top-level module, with a ``.pth`` file that calls :func:`install` as Python starts.
It must therefore import nothing heavy, and nothing of ``histnet_mm`` until it is asked: by then a
checkout on ``sys.path`` can take precedence over the installed package.
"""

import sys


class MmcvOpsFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name != 'mmcv._ext':
            return None
        from importlib import import_module

        try:
            return import_module('histnet_mm.mmcv_ops.extension').extension_spec()
        except ModuleNotFoundError:  # an editable checkout has gone; a compiled mmcv still works
            return None


def install() -> None:
    """Put the finder first, once, whichever copy of this file asks."""
    if not any(type(finder).__name__ == MmcvOpsFinder.__name__ for finder in sys.meta_path):
        sys.meta_path.insert(0, MmcvOpsFinder())  # type: ignore[arg-type]
