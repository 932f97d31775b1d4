"""Ring buffers that are read between their steps."""

from livepupil.compiled import kernel
from livepupil.signals import Floats


@kernel
def delayed(history: Floats, newest: int, steps_ago: float) -> float:
    """The value `steps_ago` before step `newest`, in a ring whose length is a power of two."""
    mask = len(history) - 1
    steps_ago = min(max(steps_ago, 0.0), mask - 1.0)
    whole = int(steps_ago)
    later = history[(newest - whole) & mask]
    return later + (steps_ago - whole) * (history[(newest - whole - 1) & mask] - later)
