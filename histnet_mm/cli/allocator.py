"""Let the C allocator reuse the memory that a training step frees."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def reuse_freed_memory() -> None:
    """Keep freed memory in this process.

    glibc hands large blocks back to the kernel, so each CPU step pays a page fault for every 4 KiB
    of its activations. The setting lasts for the process, so only the command line makes it.
    """
    if platform.libc_ver()[0] == 'glibc':
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, -1)
