"""The C++ compiler as mmcv's build sees it. Run as ``compiler.py CXX FOLDER ARGUMENT...``.

Each of mmcv's files spends 20 s on torch's headers, so the first compile step precompiles them for
the rest. Debugging symbols are slow too, and thousands of warnings would bury an error.
"""

import fcntl
import os
import shlex
import subprocess
import sys
from pathlib import Path


def precompile_torch_headers(compiler: list[str], arguments: list[str], folder: Path) -> Path:
    """Precompile with the step's own flags: the compiler ignores a header built with others."""
    flags = [flag for flag in arguments if flag != '-c' and not flag.endswith('.cpp')]
    for option in ('-o', '-MF'):
        if option in flags:
            del flags[flags.index(option) : flags.index(option) + 2]
    header = folder / 'torch_types.h'
    with open(folder / 'lock', 'w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not header.exists():
            header.write_text('#include <torch/types.h>\n')
            command = [*compiler, *flags, '-x', 'c++-header', str(header), '-o', f'{header}.gch']
            subprocess.run(command, check=True)
    return header


def main() -> None:
    compiler, folder, arguments = shlex.split(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    if '-c' in arguments:
        arguments += ['-g0', '-w']
        arguments += ['-include', str(precompile_torch_headers(compiler, arguments, folder))]
    os.execvp(compiler[0], [*compiler, *arguments])


if __name__ == '__main__':
    main()
