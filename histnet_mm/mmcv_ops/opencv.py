"""mmengine requires OpenCV's desktop build, which does not load on a server without X libraries."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from histnet_mm.errors import InputError


@contextmanager
def explained_opencv_failure() -> Iterator[None]:
    """Turn the loader's complaint about a missing desktop library into its remedy."""
    try:
        yield
    except ImportError as error:
        library = re.search(r'lib(GL|glib|gthread|xcb|X11)[\w.-]*\.so[.\d]*', str(error))
        if library is None:
            raise
        raise InputError(
            f'OpenCV cannot load {library[0]}. Switch to its build for servers: '
            'pip install --force-reinstall --no-deps opencv-python-headless'
        ) from None
