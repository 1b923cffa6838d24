"""Having glibc return freed memory to the system. Elsewhere these do nothing."""

import ctypes

_libc = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_libc, "malloc_trim")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_no_blocks_over(size: int) -> None:
    """Left to itself, glibc raises this limit after one large body, and keeps such blocks from then on."""
    if _IS_GLIBC:
        _libc.mallopt(_M_MMAP_THRESHOLD, size)
        _libc.mallopt(_M_TRIM_THRESHOLD, 4 * size)


def give_back() -> None:
    if _IS_GLIBC:
        _libc.malloc_trim(0)
