"""Load the kernels quickly, and compile them in another process: the compiler never gives back its memory."""

import subprocess
import sys
import threading
from importlib import import_module

from numba.core import event

from livepupil.pipeline.pipeline import Pipeline
from livepupil.settings import Settings
from livepupil.signals import EyeFormat

_BLAS = "scipy.linalg.cython_blas"


class _NotCached(Exception):
    pass


class _Refusal(event.Listener):
    """numba announces a compilation only when its cache has nothing to offer."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, _: event.Event) -> None:
        if threading.current_thread() is self._thread:
            raise _NotCached

    def on_end(self, _: event.Event) -> None:
        """Nothing to do."""


def skip_blas_probe() -> None:
    """Before its first kernel, numba imports all of scipy.linalg to see whether BLAS is there. No kernel uses it."""
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]  # makes importing it fail
        import_module("numba.np.arraymath")
        del sys.modules[_BLAS]


def load_kernels() -> None:
    Pipeline(Settings(), EyeFormat("mm"))


def load_cached_kernels() -> bool:
    """False if they have yet to be compiled."""
    try:
        with event.install_listener("numba:compile", _Refusal()):
            load_kernels()
    except _NotCached:
        return False
    return True


def fill_kernel_cache() -> None:
    """If this fails, the kernels are compiled here when they are needed, and that reports the fault."""
    subprocess.run([sys.executable, "-m", "livepupil.daemon.compiler_process"], capture_output=True)
