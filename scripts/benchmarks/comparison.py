"""One row of the benchmark."""

from typing import NamedTuple


class Comparison(NamedTuple):
    """A cost beside its baseline, both measured in the same run. `at_most` is the target for their ratio."""

    work: str
    baseline: str
    ours: float
    theirs: float
    unit: str
    at_most: float | None = None
