"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array: numba's mutable struct

_NUMBA_CONFIG: Any = numba.config  # its names are made at run time
_PACKAGE = Path(__file__).parent
_ENGINE_FOLDERS = ("light", "pupil", "models", "arousal", "pipeline")


@cache
def _cache_folder() -> str:
    # numba notices edits only to a kernel's own file, not to the kernels and constants that it takes from others.
    files = [_PACKAGE / "signals.py", *sorted(p for name in _ENGINE_FOLDERS for p in (_PACKAGE / name).glob("*.py"))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
    return str(Path(_NUMBA_CONFIG.CACHE_DIR or user_cache_path("livepupil")) / digest)


def kernel_with(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, without the GIL, cached outside the install folder (which may be read-only)."""

    def decorate(function: Function) -> Function:
        others_folder, _NUMBA_CONFIG.CACHE_DIR = _NUMBA_CONFIG.CACHE_DIR, _cache_folder()
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function))
        finally:
            _NUMBA_CONFIG.CACHE_DIR = others_folder

    return decorate


def kernel(function: Function) -> Function:
    return kernel_with()(function)
