"""The same as ``histnet-mm compare``."""

import sys

from histnet_mm.cli.main import main

if __name__ == '__main__':
    main(['compare', *sys.argv[1:]])
