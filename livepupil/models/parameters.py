"""What a model needs to know about a person, and how much people differ in it."""

import math
from typing import NamedTuple

# Responses are relative to the pupil under this luminance over the whole field.
REFERENCE_CD_M2 = 20.0
# The models see light this late, so a frame has that long to arrive and no latency can be shorter.
LIGHT_LAG_S = 0.1

# Every model's parameters start with these two, and those that are learned come before those that are not.
LATENCY, STRENGTH = 0, 1
MAX_LEARNED = 14
MAX_PARAMETERS = 20


class Parameter(NamedTuple):
    name: str
    value: float
    spread: float = 0.0  # standard deviation between people; 0 if it is not learned
    lowest: float = -math.inf
    highest: float = math.inf
    logarithmic: bool = False  # the four numbers are logarithms of what the model uses

    def in_logarithms(self) -> "Parameter":
        """For sizes and times, which differ between people by factors. `spread` is already that of the logarithm."""
        value, lowest, highest = map(math.log, (self.value, self.lowest, self.highest))
        return Parameter(f"log_{self.name}", value, self.spread, lowest, highest, True)


def latency(value_s: float, spread_s: float = 0.05) -> Parameter:
    return Parameter("latency_s", value_s, spread_s, LIGHT_LAG_S, 0.7)


def strength(spread: float = 0.3, value: float = 1.0) -> Parameter:
    return Parameter("strength", value, spread, 0.0, 6.0)
