"""The same as ``histnet-mm train``, under the name that OpenMMLab's tools expect."""

import sys

from histnet_mm.cli.main import main

if __name__ == '__main__':
    main(['train', *sys.argv[1:]])
