"""Live arousal from the pupil, with the response to light removed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from livepupil.errors import LivepupilError

if TYPE_CHECKING:
    from livepupil.api import Corrected, Corrector, Feedback, correct

__version__ = "0.1.0"
__all__ = ["Corrected", "Corrector", "Feedback", "LivepupilError", "correct"]


def __getattr__(name: str) -> Any:
    # The API needs numba, which takes longer to import than `livepupil --help` may.
    if name in __all__:
        return getattr(import_module("livepupil.api"), name)
    raise AttributeError(f"module 'livepupil' has no attribute {name!r}")
