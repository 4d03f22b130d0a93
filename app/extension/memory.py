"""Settings of glibc's and Python's memory management, for loading and for serving."""

import ctypes
import gc
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # options of mallopt
KEPT_WHILE_LOADING = 4 * 1024 * 1024
# This is higher, so that a search can use again the memory that a write has freed.
KEPT_WHILE_SERVING = 16 * 1024 * 1024
OBJECTS_BETWEEN_COLLECTIONS = 50_000

_usual_thresholds = gc.get_threshold()
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_little_spare(kept_bytes: int) -> None:
    """By itself, glibc comes to keep up to 64 MB for each thread that once freed a large block."""
    if _glibc:
        _glibc.mallopt(_MMAP_THRESHOLD, kept_bytes)
        _glibc.mallopt(_TRIM_THRESHOLD, 4 * kept_bytes)


def begin_loading() -> None:
    # Loading makes no garbage that needs Python's collector, which would only slow it.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    keep_little_spare(KEPT_WHILE_LOADING)


def end_loading() -> None:
    gc.set_threshold(*_usual_thresholds)
    if _glibc:
        _glibc.malloc_trim(0)
    keep_little_spare(KEPT_WHILE_SERVING)
